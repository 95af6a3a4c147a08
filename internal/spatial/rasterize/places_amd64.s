// Lattice.steps for the x and y of two points at a time. It always divides, which costs less than a wrong branch at each
// edge. Its results hold only if all points lie within a quarter of the lattice's reach.

#include "go_asm.h"
#include "textflag.h"

#define SIZE    Y7
#define INVERSE Y8
#define LIMIT   Y9
#define STEPS   Y10
#define WHOLE   Y11 // adding it leaves a whole number in the low bits
#define EDGE    Y12
#define INNER   Y13
#define NEAR    Y14

#define SPREAD(value, all) \
	MOVQ         $(value), AX \
	VMOVQ        AX, X0       \
	VPBROADCASTQ X0, all

#define FLOOR(steps) \
	VMULPD   STEPS, steps, steps \
	VROUNDPD $9, steps, steps    \
	VADDPD   WHOLE, steps, steps \
	VPSUBQ   WHOLE, steps, steps

TEXT ·placesAVX2(SB), NOSPLIT, $0-33
	MOVQ         l+0(FP), BX
	MOVQ         places+8(FP), DI
	MOVQ         points+16(FP), SI
	MOVQ         pairs+24(FP), CX
	VBROADCASTSD Lattice_Size(BX), SIZE
	VBROADCASTSD Lattice_Inverse(BX), INVERSE
	VBROADCASTSD Lattice_Limit(BX), Y1
	SPREAD(0x3fd0000000000000, LIMIT) // a quarter
	VMULPD       Y1, LIMIT, LIMIT
	SPREAD((1023+const_offsetBits)<<52, STEPS)
	SPREAD(0x4338000000000000, WHOLE)
	SPREAD(const_edgeSteps, EDGE)
	SPREAD(const_offsetSteps-2*const_edgeSteps, INNER)
	VPCMPEQQ     NEAR, NEAR, NEAR
	VPXOR        Y6, Y6, Y6

pair:
	VMOVUPD     (SI), X0
	VINSERTF128 $1, 24(SI), Y0, Y0
	VPSLLQ      $1, Y0, Y1 // drops the signs
	VPSRLQ      $1, Y1, Y1
	VCMPPD      $1, LIMIT, Y1, Y1
	VPAND       Y1, NEAR, NEAR
	VMULPD      INVERSE, Y0, Y1
	VDIVPD      SIZE, Y0, Y2
	FLOOR(Y1)
	FLOOR(Y2)
	VPADDQ      EDGE, Y1, Y3
	VPAND       INNER, Y3, Y3
	VPCMPEQQ    Y6, Y3, Y3 // next to an edge
	VBLENDVPD   Y3, Y2, Y1, Y1
	VMOVDQU     Y1, (DI)
	ADDQ        $48, SI
	ADDQ        $(2*Place__size), DI
	DECQ        CX
	JNE         pair
	VMOVMSKPD   NEAR, AX
	CMPL        AX, $15
	SETEQ       areNear+32(FP)
	VZEROUPPER
	RET
