// cull of descend.go, for a whole pack at once. The low lanes take its first four triangles and the high lanes its last
// four, so that it reads past the end only of a pack of fewer.

#include "go_asm.h"
#include "textflag.h"

#define LOW    SI
#define HIGH   DI
#define ORIGIN Y11
#define AXES   Y12
#define SHEARX Y13
#define SHEARY Y14

// CORNER loads a corner of a low and of a high triangle, relative to the origin and in the order of the ray's axes.
#define CORNER(corner, triangle, low, both) \
	VMOVUPS     (Triangle__size*triangle+12*corner)(LOW), low             \
	VINSERTF128 $1, (Triangle__size*triangle+12*corner)(HIGH), both, both \
	VPERMILPS   AXES, both, both                                          \
	VSUBPS      ORIGIN, both, both

// PROJECT is project for one corner of eight triangles.
#define PROJECT(corner, x, y) \
	CORNER(corner, 0, X6, Y6)   \
	CORNER(corner, 1, X7, Y7)   \
	CORNER(corner, 2, X8, Y8)   \
	CORNER(corner, 3, X9, Y9)   \
	VUNPCKLPS Y7, Y6, y         \
	VUNPCKHPS Y7, Y6, Y6        \
	VUNPCKLPS Y9, Y8, Y7        \
	VUNPCKHPS Y9, Y8, Y8        \
	VSHUFPS   $0x44, Y7, y, x   \
	VSHUFPS   $0xee, Y7, y, y   \
	VSHUFPS   $0x44, Y8, Y6, Y6 \
	VMULPS    SHEARX, Y6, Y7    \
	VMULPS    SHEARY, Y6, Y8    \
	VSUBPS    Y7, x, x          \
	VSUBPS    Y8, y, y

// SIDE finds on which side of the edge from p to q the ray passes.
#define SIDE(px, py, qx, qy, side) \
	VMULPS px, qy, side \
	VMULPS qx, py, Y9   \
	VSUBPS Y9, side, side

TEXT ·cullAVX2(SB), NOSPLIT, $0-36
	MOVQ           r+0(FP), AX
	VBROADCASTF128 ray_axes(AX), AXES
	VBROADCASTF128 ray_origin(AX), ORIGIN
	VPERMILPS      AXES, ORIGIN, ORIGIN
	VBROADCASTSS   ray_shear(AX), SHEARX
	VBROADCASTSS   (ray_shear+4)(AX), SHEARY

	MOVQ    pack_base+8(FP), LOW
	MOVQ    pack_len+16(FP), CX
	XORL    AX, AX
	SUBL    $4, CX
	CMOVLLT AX, CX // the first high triangle
	IMUL3Q  $Triangle__size, CX, HIGH
	ADDQ    LOW, HIGH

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
	VMOVMSKPS Y0, AX

	// Turn lanes into triangles.
	MOVL AX, BX
	ANDL $15, AX
	SHRL $4, BX
	SHLL CX, BX
	ORL  BX, AX
	MOVQ pack_len+16(FP), CX
	MOVL $-1, BX
	SHLL CX, BX
	NOTL BX
	ANDL BX, AX
	MOVL AX, candidates+32(FP)
	VZEROUPPER
	RET
