// descend of descend.go for several walks. They take turns, a node at a time, and a turn has no branch to mispredict,
// so the processor overlaps them and fetches one walk's next node while the others move. It does not check for room.

#include "go_asm.h"
#include "textflag.h"

#define NODES     SI
#define TRIANGLES R8
#define CAPSULES  R9
#define HEAD      R10 // of the queue of walks that are at a node, a ring in the frame
#define TAIL      R11
#define WALK      DI
#define LINKS     R12
#define TOP       DX
#define LINK      AX
#define NODE      BX
#define LAST      R14 // a pack's last triangle
#define ENTRY     Y0
#define EXIT      Y1
#define HITS      Y2
#define LANES     Y12
#define LANEBITS  Y13
#define MISS      Y14

DATA  lanes<>+0(SB)/8, $0x0706050403020100
GLOBL lanes<>(SB), RODATA|NOPTR, $8

#define SPREAD(value, low, all) \
	MOVL         $(value), AX \
	VMOVD        AX, low      \
	VPBROADCASTD low, all

// MEET finds where the ray enters and leaves the children's slabs on one axis.
#define MEET(axis, in, out) \
	MOVQ         (ray_entry+8*axis)(WALK), CX                    \
	SHLQ         $5, CX                                          \
	VBROADCASTSS (ray_entryInverse+4*axis)(WALK), in             \
	VBROADCASTSS (ray_exitInverse+4*axis)(WALK), out             \
	VMULPS       (wideNode_planes+64*axis)(NODE)(CX*1), in, in   \
	XORQ         $32, CX                                         \
	VMULPS       (wideNode_planes+64*axis)(NODE)(CX*1), out, out \
	VBROADCASTSS (ray_entryOffset+4*axis)(WALK), Y6              \
	VBROADCASTSS (ray_exitOffset+4*axis)(WALK), Y7               \
	VADDPS       Y6, in, in                                      \
	VADDPS       Y7, out, out

// ACROSS finds one component of the direction across the ray and the capsules at CX, its square, and its part of the gap.
#define ACROSS(i, j, k, square, gap) \
	VBROADCASTSS (ray_heading+4*j)(WALK), square             \
	VBROADCASTSS (ray_heading+4*k)(WALK), gap                \
	VMULPS       (capsuleNode_axis+32*k)(CX), square, square \
	VMULPS       (capsuleNode_axis+32*j)(CX), gap, gap       \
	VSUBPS       gap, square, square                         \
	VBROADCASTSS (ray_origin+4*i)(WALK), gap                 \
	VSUBPS       (capsuleNode_center+32*i)(CX), gap, gap     \
	VMULPS       square, gap, gap                            \
	VMULPS       square, square, square

// EXCHANGE is a stage of a bitonic sort: each lane meets the one that the shuffle brings, and the later gets the lesser.
#define EXCHANGE(from, shuffle, laterLanes) \
	VPERMILPS $shuffle, from, Y3 \
	VMINPS    Y3, ENTRY, Y4      \
	VMAXPS    Y3, ENTRY, ENTRY   \
	VBLENDPS  $laterLanes, Y4, ENTRY, ENTRY

#define FETCH(address) \
	PREFETCHT0 (address)    \
	PREFETCHT0 64(address)  \
	PREFETCHT0 128(address) \
	PREFETCHT0 192(address)

// QUEUE starts to fetch the node or pack on top of the walk's stack, queues the walk if it is a node, and goes on.
#define QUEUE(next) \
	MOVL       (LINKS)(TOP*4), LINK         \
	IMUL3Q     $wideNode__size, LINK, NODE  \
	ADDQ       NODES, NODE                  \
	LEAQ       128(NODE), LAST              \
	MOVL       LINK, CX                     \
	BTRL       $31, CX                      \
	SHRL       $3, CX                       \
	IMUL3Q     $Triangle__size, CX, CX      \
	ADDQ       TRIANGLES, CX                \
	MOVL       LINK, R13                    \
	ANDL       $7, R13                      \
	IMUL3Q     $Triangle__size, R13, R13    \
	ADDQ       CX, R13                      \
	TESTL      LINK, LINK                   \
	CMOVQMI    CX, NODE                     \
	CMOVQMI    R13, LAST                    \
	FETCH(NODE)                             \
	PREFETCHT0 (Triangle__size-129)(LAST)   \
	PREFETCHT0 (Triangle__size-65)(LAST)    \
	PREFETCHT0 (Triangle__size-1)(LAST)     \
	MOVL       TAIL, CX                     \
	ANDL       $(const_PacketSize-1), CX    \
	MOVQ       WALK, (SP)(CX*8)             \
	BTL        $31, LINK                    \
	CMOVLCS    CX, LINK                     \ // a pack has no capsules: fetch some that are at hand
	SBBL       $-1, TAIL                    \
	TESTQ      CAPSULES, CAPSULES           \
	JEQ        next                         \
	IMUL3Q     $capsuleNode__size, LINK, CX \
	ADDQ       CAPSULES, CX                 \
	FETCH(CX)                               \
	PREFETCHT0 255(CX)                      \
	JMP        next

// The frame has 8 bytes for each of PacketSize walks.
TEXT ·descendAVX2(SB), NOSPLIT, $512-32
	MOVQ      t+0(FP), AX
	MOVQ      Tree_wide(AX), NODES
	MOVQ      Tree_triangles(AX), TRIANGLES
	MOVQ      Tree_capsules(AX), CAPSULES
	VPMOVZXBD lanes<>(SB), LANES
	SPREAD(const_fanOut-1, X13, LANEBITS)
	SPREAD(0xff7fffff, X14, MISS) // the lowest finite number
	XORL      HEAD, HEAD
	XORL      TAIL, TAIL
	XORL      R15, R15

gather:
	CMPQ R15, walks_len+16(FP)
	JEQ  turn
	MOVQ walks_base+8(FP), WALK
	MOVQ (WALK)(R15*8), WALK
	INCQ R15
	MOVQ walk_links(WALK), LINKS
	MOVQ walk_top(WALK), TOP
	QUEUE(gather)

turn:
	CMPL   HEAD, TAIL
	JEQ    done
	MOVL   HEAD, CX
	ANDL   $(const_PacketSize-1), CX
	MOVQ   (SP)(CX*8), WALK
	INCL   HEAD
	MOVQ   walk_links(WALK), LINKS
	MOVQ   walk_top(WALK), TOP
	MOVL   (LINKS)(TOP*4), LINK
	IMUL3Q $wideNode__size, LINK, NODE
	ADDQ   NODES, NODE

	MEET(0, ENTRY, EXIT)
	MEET(1, Y2, Y3)
	MEET(2, Y4, Y5)
	VBROADCASTSS walk_near(WALK), Y6
	VBROADCASTSS walk_far(WALK), Y7
	VMAXPS       Y2, ENTRY, ENTRY
	VMINPS       Y3, EXIT, EXIT
	VMAXPS       Y6, Y4, Y4
	VMINPS       Y7, Y5, Y5
	VMAXPS       Y4, ENTRY, ENTRY
	VMINPS       Y5, EXIT, EXIT
	VCMPPS       $2, EXIT, ENTRY, HITS // entry <= exit
	TESTQ        CAPSULES, CAPSULES
	JEQ          sort

	IMUL3Q       $capsuleNode__size, LINK, CX
	ADDQ         CAPSULES, CX
	ACROSS(0, 1, 2, Y3, Y4)
	ACROSS(1, 2, 0, Y5, Y6)
	ACROSS(2, 0, 1, Y7, Y8)
	VADDPS       Y5, Y3, Y3
	VADDPS       Y6, Y4, Y4
	VADDPS       Y7, Y3, Y3
	VADDPS       Y8, Y4, Y4
	VSQRTPS      Y3, Y3
	VMULPS       capsuleNode_radius(CX), Y3, Y3
	VBROADCASTSS ray_capsuleMargin(WALK), Y5
	VADDPS       capsuleNode_padding(CX), Y5, Y5
	VADDPS       Y5, Y3, Y3
	VPSLLD       $1, Y4, Y4 // drops the gap's sign
	VPSRLD       $1, Y4, Y4
	VCMPPS       $2, Y3, Y4, Y4
	VANDPS       Y4, HITS, HITS

sort:
	VANDNPS    ENTRY, LANEBITS, ENTRY
	VORPS      LANES, ENTRY, ENTRY
	VBLENDVPS  HITS, ENTRY, MISS, ENTRY
	EXCHANGE(ENTRY, 0xb1, 0xaa)
	EXCHANGE(ENTRY, 0x1b, 0xcc)
	EXCHANGE(ENTRY, 0xb1, 0xaa)
	VPERM2F128 $1, ENTRY, ENTRY, Y5
	EXCHANGE(Y5, 0x1b, 0xf0)
	EXCHANGE(ENTRY, 0x4e, 0xcc)
	EXCHANGE(ENTRY, 0xb1, 0xaa)
	VPERMD     wideNode_children(NODE), ENTRY, Y3
	MOVQ       walk_entries(WALK), CX
	VMOVUPS    ENTRY, (CX)(TOP*4)
	VMOVDQU    Y3, (LINKS)(TOP*4)
	VMOVMSKPS  HITS, CX
	POPCNTL    CX, CX
	LEAQ       -1(TOP)(CX*1), TOP
	MOVQ       TOP, walk_top(WALK)
	QUEUE(turn)

done:
	VZEROUPPER
	RET
