// descend of descend.go, with a node's eight boxes tested at once. It does not check that pending has room.

#include "go_asm.h"
#include "textflag.h"

#define NODES  SI
#define BOTTOM DI // of pending
#define TOP    DX // just past its last stop
#define LINK   AX
#define NODE   BX
#define HITS   CX // a bit for each child whose box the ray crosses
#define NEAR   Y9
#define FAR    Y10
#define FAR1   X10

// AXIS loads a ray's terms for one axis, and the offsets in a node of the planes at which it enters and leaves.
#define AXIS(axis, inverse, entryOffset, exitOffset, entryPlanes, exitPlanes) \
	VBROADCASTSS (ray_inverse+4*axis)(AX), inverse         \
	VBROADCASTSS (ray_entryOffset+4*axis)(AX), entryOffset \
	VBROADCASTSS (ray_exitOffset+4*axis)(AX), exitOffset   \
	MOVQ         (ray_entry+8*axis)(AX), entryPlanes       \
	SHLQ         $5, entryPlanes                           \
	ADDQ         $(wideNode_planes+64*axis), entryPlanes   \
	MOVQ         entryPlanes, exitPlanes                   \
	XORQ         $32, exitPlanes

// MEET finds where the ray meets eight planes.
#define MEET(planes, inverse, offset, t) \
	VMULPS (NODE)(planes*1), inverse, t \
	VADDPS offset, t, t

// The frame holds where the ray enters each child of the current node, and then the address of the triangles.
TEXT ·descendAVX2(SB), NOSPLIT, $40-72
	MOVQ r+0(FP), AX
	AXIS(0, Y0, Y3, Y6, R8, R11)
	AXIS(1, Y1, Y4, Y7, R9, R12)
	AXIS(2, Y2, Y5, Y8, R10, R13)
	VBROADCASTSS near+48(FP), NEAR
	VBROADCASTSS far+52(FP), FAR
	MOVQ t+8(FP), AX
	MOVQ Tree_wide(AX), NODES
	MOVQ Tree_triangles(AX), AX
	MOVQ AX, 32(SP)
	MOVQ pending_base+16(FP), BOTTOM
	MOVQ held+40(FP), TOP
	LEAQ (BOTTOM)(TOP*8), TOP

pop:
	XORL     LINK, LINK
	CMPQ     TOP, BOTTOM
	JEQ      done
	SUBQ     $stop__size, TOP
	VUCOMISS stop_entry(TOP), FAR1
	JCS      pop
	MOVL     stop_link(TOP), LINK

follow:
	TESTL  LINK, LINK
	JMI    done // a leaf
	IMUL3Q $wideNode__size, LINK, NODE
	ADDQ   NODES, NODE
	MEET(R8, Y0, Y3, Y11)
	MEET(R9, Y1, Y4, Y12)
	MEET(R10, Y2, Y5, Y13)
	VMAXPS Y12, Y11, Y11
	VMAXPS NEAR, Y13, Y13
	VMAXPS Y13, Y11, Y11
	MEET(R11, Y0, Y6, Y12)
	MEET(R12, Y1, Y7, Y13)
	MEET(R13, Y2, Y8, Y14)
	VMINPS Y13, Y12, Y12
	VMINPS FAR, Y14, Y14
	VMINPS Y14, Y12, Y12
	VCMPPS $2, Y12, Y11, Y12 // entry <= exit
	VMOVMSKPS Y12, HITS
	BSFL   HITS, R14
	JEQ    pop
	MOVL   wideNode_children(NODE)(R14*4), LINK
	LEAL   -1(HITS), R15
	TESTL  R15, HITS
	JEQ    follow // the only child that was hit

	// Sort the children onto pending, above BOTTOM, which is raised meanwhile.
	VMOVUPS Y11, (SP)
	MOVQ    TOP, BOTTOM

push:
	BSFL   HITS, R14
	MOVL   wideNode_children(NODE)(R14*4), LINK
	VMOVSS (SP)(R14*4), X11

	// Fetch the child meanwhile: waiting for memory is most of a walk.
	MOVL       LINK, R14
	BTRL       $31, R14
	JCS        fetchTriangle
	IMUL3Q     $wideNode__size, R14, R14
	PREFETCHT0 (NODES)(R14*1)
	PREFETCHT0 64(NODES)(R14*1)
	PREFETCHT0 128(NODES)(R14*1)
	PREFETCHT0 192(NODES)(R14*1)
	MOVQ       TOP, R14
	JMP        sink

fetchTriangle:
	IMUL3Q     $Triangle__size, R14, R14
	ADDQ       32(SP), R14
	PREFETCHT0 (R14)
	PREFETCHT0 (Triangle__size-1)(R14)
	MOVQ       TOP, R14

sink:
	CMPQ     R14, BOTTOM
	JEQ      place
	VUCOMISS (stop_entry-stop__size)(R14), X11
	JLS      place
	MOVL     (stop_link-stop__size)(R14), R15
	MOVL     R15, stop_link(R14)
	MOVL     (stop_entry-stop__size)(R14), R15
	MOVL     R15, stop_entry(R14)
	SUBQ     $stop__size, R14
	JMP      sink

place:
	MOVL   LINK, stop_link(R14)
	VMOVSS X11, stop_entry(R14)
	ADDQ   $stop__size, TOP
	LEAL   -1(HITS), R15
	ANDL   R15, HITS
	JNE    push
	MOVQ   pending_base+16(FP), BOTTOM
	SUBQ   $stop__size, TOP
	MOVL   stop_link(TOP), LINK
	JMP    follow

done:
	SUBQ BOTTOM, TOP
	SHRQ $3, TOP
	MOVL LINK, link+56(FP)
	MOVQ TOP, stillHeld+64(FP)
	VZEROUPPER
	RET
