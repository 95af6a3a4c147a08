// descend of descend.go, with a node's eight children, or a pack's triangles, tested at once. It does not check that
// pending has room.

#include "go_asm.h"
#include "textflag.h"

#define NODES SI
#define RAY   DI
#define TOP   DX // just past the last stop of pending
#define LINK  AX
#define NODE  BX
#define HITS  CX // a bit for each child or triangle that the ray may cross
#define NEAR  Y9
#define FAR   Y10
#define FAR1  X10

// The frame.
#define ENTRIES   0 // where the ray enters each child of the current node
#define TRIANGLES 32
#define NEEDLES   40
#define BOTTOM    48 // of the stops that are being sorted

// PLANES finds the offsets in a node of the planes at which the ray enters and leaves on one axis.
#define PLANES(axis, entryPlanes, exitPlanes) \
	MOVQ (ray_entry+8*axis)(RAY), entryPlanes    \
	SHLQ $5, entryPlanes                         \
	ADDQ $(wideNode_planes+64*axis), entryPlanes \
	MOVQ entryPlanes, exitPlanes                 \
	XORQ $32, exitPlanes

// TERMS loads the ray's terms for one axis.
#define TERMS(axis, inverse, entryOffset, exitOffset) \
	VBROADCASTSS (ray_inverse+4*axis)(RAY), inverse         \
	VBROADCASTSS (ray_entryOffset+4*axis)(RAY), entryOffset \
	VBROADCASTSS (ray_exitOffset+4*axis)(RAY), exitOffset

// MEET finds where the ray meets eight planes.
#define MEET(planes, inverse, offset, t) \
	VMULPS (NODE)(planes*1), inverse, t \
	VADDPS offset, t, t

// ACROSS finds one component of the direction across the ray and the needles at R14, its square, and its part of the gap.
#define ACROSS(i, j, k, square, gap) \
	VBROADCASTSS (ray_heading+4*j)(RAY), square              \
	VBROADCASTSS (ray_heading+4*k)(RAY), gap                 \
	VMULPS       (needleNode_axis+32*k)(R14), square, square \
	VMULPS       (needleNode_axis+32*j)(R14), gap, gap       \
	VSUBPS       gap, square, square                         \
	VBROADCASTSS (ray_origin+4*i)(RAY), gap                  \
	VSUBPS       (needleNode_center+32*i)(R14), gap, gap     \
	VMULPS       square, gap, gap                            \
	VMULPS       square, square, square

// CORNER loads a corner of one triangle at NODE and one at R14, relative to the origin in Y11, in the order of the axes in Y12.
#define CORNER(corner, triangle, low, both) \
	VMOVUPS     (Triangle__size*triangle+12*corner)(NODE), low           \
	VINSERTF128 $1, (Triangle__size*triangle+12*corner)(R14), both, both \
	VPERMILPS   Y12, both, both                                          \
	VSUBPS      Y11, both, both

// PROJECT is project for one corner of eight triangles, with the shear in Y13 and Y14.
#define PROJECT(corner, x, y) \
	CORNER(corner, 0, X6, Y6)  \
	CORNER(corner, 1, X7, Y7)  \
	CORNER(corner, 2, X8, Y8)  \
	CORNER(corner, 3, X9, Y9)  \
	VUNPCKLPS Y7, Y6, y        \
	VUNPCKHPS Y7, Y6, Y6       \
	VUNPCKLPS Y9, Y8, Y7       \
	VUNPCKHPS Y9, Y8, Y8       \
	VSHUFPS   $0x44, Y7, y, x  \
	VSHUFPS   $0xee, Y7, y, y  \
	VSHUFPS   $0x44, Y8, Y6, Y6 \
	VMULPS    Y13, Y6, Y7      \
	VMULPS    Y14, Y6, Y8      \
	VSUBPS    Y7, x, x         \
	VSUBPS    Y8, y, y

// SIDE finds on which side of the edge from p to q the ray passes.
#define SIDE(px, py, qx, qy, side) \
	VMULPS px, qy, side \
	VMULPS qx, py, Y9   \
	VSUBPS Y9, side, side

TEXT ·descendAVX2(SB), NOSPLIT, $56-72
	MOVQ r+0(FP), RAY
	PLANES(0, R8, R11)
	PLANES(1, R9, R12)
	PLANES(2, R10, R13)
	VBROADCASTSS far+52(FP), FAR
	MOVQ t+8(FP), AX
	MOVQ Tree_wide(AX), NODES
	MOVQ Tree_triangles(AX), BX
	MOVQ BX, TRIANGLES(SP)
	MOVQ Tree_needles(AX), BX
	MOVQ BX, NEEDLES(SP)
	MOVQ pending_base+16(FP), BX
	MOVQ held+40(FP), TOP
	LEAQ (BX)(TOP*8), TOP

load:
	TERMS(0, Y0, Y3, Y6)
	TERMS(1, Y1, Y4, Y7)
	TERMS(2, Y2, Y5, Y8)
	VBROADCASTSS near+48(FP), NEAR

pop:
	CMPQ     TOP, pending_base+16(FP)
	JEQ      end
	SUBQ     $stop__size, TOP
	VUCOMISS stop_entry(TOP), FAR1
	JCS      pop
	MOVL     stop_link(TOP), LINK

follow:
	TESTL  LINK, LINK
	JMI    sift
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
	VMOVUPS Y11, ENTRIES(SP)
	CMPQ   NEEDLES(SP), $0
	JNE    needles

choose:
	BSFL  HITS, R14
	JEQ   pop
	MOVL  wideNode_children(NODE)(R14*4), LINK
	LEAL  -1(HITS), R15
	TESTL R15, HITS
	JEQ   follow // the only child that was hit

	// Sort the children onto pending.
	MOVQ TOP, BOTTOM(SP)

push:
	BSFL   HITS, R14
	MOVL   wideNode_children(NODE)(R14*4), LINK
	VMOVSS ENTRIES(SP)(R14*4), X11

	// Fetch the child meanwhile: waiting for memory is most of a walk.
	MOVL       LINK, R14
	BTRL       $31, R14
	JCS        fetchPack
	IMUL3Q     $wideNode__size, R14, R14
	ADDQ       NODES, R14
	JMP        fetch

fetchPack:
	SHRL       $3, R14
	IMUL3Q     $Triangle__size, R14, R14
	ADDQ       TRIANGLES(SP), R14

fetch:
	PREFETCHT0 (R14)
	PREFETCHT0 64(R14)
	PREFETCHT0 128(R14)
	PREFETCHT0 192(R14)
	MOVQ       TOP, R14

sink:
	CMPQ     R14, BOTTOM(SP)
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
	SUBQ   $stop__size, TOP
	MOVL   stop_link(TOP), LINK
	JMP    follow

needles:
	IMUL3Q $needleNode__size, LINK, R14
	ADDQ   NEEDLES(SP), R14
	ACROSS(0, 1, 2, Y11, Y12)
	ACROSS(1, 2, 0, Y13, Y14)
	VADDPS Y13, Y11, Y11
	VADDPS Y14, Y12, Y12
	ACROSS(2, 0, 1, Y13, Y14)
	VADDPS Y13, Y11, Y11
	VADDPS Y14, Y12, Y12
	VSQRTPS Y11, Y11
	VMULPS needleNode_radius(R14), Y11, Y11
	VBROADCASTSS ray_needleMargin(RAY), Y13
	VADDPS needleNode_padding(R14), Y13, Y13
	VADDPS Y13, Y11, Y11
	VPSLLD $1, Y12, Y12 // without its sign
	VPSRLD $1, Y12, Y12
	VCMPPS $2, Y11, Y12, Y12
	VMOVMSKPS Y12, R14
	ANDL   R14, HITS
	JMP    choose

	// The low lanes take a pack's first four triangles and the high lanes its last four, so that little else is read.
sift:
	MOVL    LINK, NODE
	BTRL    $31, NODE
	SHRL    $3, NODE
	IMUL3Q  $Triangle__size, NODE, NODE
	ADDQ    TRIANGLES(SP), NODE
	MOVL    LINK, CX
	ANDL    $7, CX
	XORL    R14, R14
	SUBL    $3, CX
	CMOVLLT R14, CX
	IMUL3Q  $Triangle__size, CX, R14
	ADDQ    NODE, R14
	VBROADCASTF128 ray_x(RAY), Y12
	VBROADCASTF128 ray_origin(RAY), Y11
	VPERMILPS      Y12, Y11, Y11
	VBROADCASTSS   ray_shear(RAY), Y13
	VBROADCASTSS   (ray_shear+4)(RAY), Y14
	PROJECT(0, Y0, Y1)
	PROJECT(1, Y2, Y3)
	PROJECT(2, Y4, Y5)
	SIDE(Y2, Y3, Y4, Y5, Y6)
	SIDE(Y4, Y5, Y0, Y1, Y7)
	SIDE(Y0, Y1, Y2, Y3, Y8)
	VMINPS    Y6, Y7, Y0
	VMAXPS    Y6, Y7, Y1
	VMINPS    Y8, Y0, Y0
	VMAXPS    Y8, Y1, Y1
	VXORPS    Y2, Y2, Y2
	VCMPPS    $2, Y0, Y2, Y0 // no side is negative
	VCMPPS    $2, Y2, Y1, Y1 // or none is positive
	VORPS     Y0, Y1, Y0
	VMOVMSKPS Y0, R14
	MOVL      R14, R15
	ANDL      $15, R14
	SHRL      $4, R15
	SHLL      CX, R15
	ORL       R15, R14
	MOVL      LINK, CX
	ANDL      $7, CX
	MOVL      $2, R15
	SHLL      CX, R15
	LEAL      -1(R15), HITS
	ANDL      R14, HITS
	JEQ       load
	JMP       done

end:
	XORL LINK, LINK
	XORL HITS, HITS

done:
	SUBQ pending_base+16(FP), TOP
	SHRQ $3, TOP
	MOVL LINK, link+56(FP)
	MOVL HITS, candidates+60(FP)
	MOVQ TOP, stillHeld+64(FP)
	VZEROUPPER
	RET
