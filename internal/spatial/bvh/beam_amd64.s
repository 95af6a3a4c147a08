// sift of beam.go, for eight rays at a time.

#include "go_asm.h"
#include "textflag.h"

#define BEAM     DI
#define PACK     SI
#define END      DX // of the pack
#define TRIANGLE BX
#define PLACE    CX
#define RAYS     R11
#define I        R8 // the rays' axes
#define J        R9
#define K        R10
#define OX       Y10
#define OY       Y11
#define OZ       Y12
#define SHEARX   Y13
#define SHEARY   Y14
#define FOUND    Y15 // each ray's candidates
#define BIT      Y9  // that of the triangle, for the rays that meet the box

// The frame has the low corner of the pack's box, and then the high one.
#define LOW  0
#define HIGH 16

// RELATIVE gives one coordinate of a point from each ray's origin.
#define RELATIVE(address, origin, out) \
	VBROADCASTSS address, out \
	VSUBPS       origin, out, out

// OVERLAPS keeps in BIT the rays that meet the box on one axis, between the depths in Y0 and Y1.
#define OVERLAPS(axis, origin, shear) \
	VMULPS Y0, shear, Y2                    \
	VMULPS Y1, shear, Y3                    \
	VMINPS Y2, Y3, Y4                       \
	VMAXPS Y2, Y3, Y5                       \
	RELATIVE(LOW(SP)(axis*4), origin, Y2)  \
	RELATIVE(HIGH(SP)(axis*4), origin, Y3) \
	VCMPPS $2, Y5, Y2, Y2                   \
	VCMPPS $2, Y3, Y4, Y3                   \
	VANDPS Y2, BIT, BIT                     \
	VANDPS Y3, BIT, BIT

#define PROJECT(corner, x, y) \
	RELATIVE((12*corner)(TRIANGLE)(I*4), OX, x)  \
	RELATIVE((12*corner)(TRIANGLE)(J*4), OY, y)  \
	RELATIVE((12*corner)(TRIANGLE)(K*4), OZ, Y6) \
	VMULPS SHEARX, Y6, Y7                        \
	VMULPS SHEARY, Y6, Y6                        \
	VSUBPS Y7, x, x                              \
	VSUBPS Y6, y, y

// SIDE finds on which side of the edge from p to q the rays pass.
#define SIDE(px, py, qx, qy, side) \
	VMULPS px, qy, side \
	VMULPS qx, py, Y8   \
	VSUBPS Y8, side, side

#define GROW(corner) \
	VMINPS (12*corner)(TRIANGLE), X0, X0 \
	VMAXPS (12*corner)(TRIANGLE), X1, X1

TEXT ·siftAVX2(SB), NOSPLIT, $32-40
	MOVQ    b+0(FP), BEAM
	MOVQ    pack_base+8(FP), PACK
	MOVQ    pack_len+16(FP), END
	IMUL3Q  $Triangle__size, END, END
	ADDQ    PACK, END
	MOVL    ray_axes(BEAM), I
	MOVL    (ray_axes+4)(BEAM), J
	MOVL    (ray_axes+8)(BEAM), K
	MOVQ    PACK, TRIANGLE
	VMOVUPS (PACK), X0
	VMOVUPS X0, X1

box:
	GROW(0)
	GROW(1)
	GROW(2)
	ADDQ    $Triangle__size, TRIANGLE
	CMPQ    TRIANGLE, END
	JNE     box
	VMOVUPS X0, LOW(SP)
	VMOVUPS X1, HIGH(SP)
	XORL    PLACE, PLACE
	XORL    RAYS, RAYS

rays:
	VMOVUPS      beam_origins(BEAM)(PLACE*4), OX
	VMOVUPS      (beam_origins+4*const_PacketSize)(BEAM)(PLACE*4), OY
	VMOVUPS      (beam_origins+8*const_PacketSize)(BEAM)(PLACE*4), OZ
	VMOVUPS      beam_shears(BEAM)(PLACE*4), SHEARX
	VMOVUPS      (beam_shears+4*const_PacketSize)(BEAM)(PLACE*4), SHEARY
	RELATIVE(LOW(SP)(K*4), OZ, Y0)
	RELATIVE(HIGH(SP)(K*4), OZ, Y1)
	VBROADCASTSS beam_sense(BEAM), Y2
	VMULPS       Y0, Y2, Y3
	VMULPS       Y1, Y2, Y2
	VMINPS       Y2, Y3, Y2
	VCMPPS       $2, beam_ends(BEAM)(PLACE*4), Y2, BIT
	OVERLAPS(I, OX, SHEARX)
	OVERLAPS(J, OY, SHEARY)
	VTESTPS      BIT, BIT
	JEQ          next
	VPSRLD       $31, BIT, BIT
	VXORPS       FOUND, FOUND, FOUND
	MOVQ         PACK, TRIANGLE

triangles:
	PROJECT(0, Y0, Y1)
	PROJECT(1, Y2, Y3)
	PROJECT(2, Y4, Y5)
	SIDE(Y2, Y3, Y4, Y5, Y6)
	SIDE(Y4, Y5, Y0, Y1, Y7)
	SIDE(Y0, Y1, Y2, Y3, Y5)
	VMINPS Y6, Y7, Y0
	VMAXPS Y6, Y7, Y1
	VMINPS Y5, Y0, Y0
	VMAXPS Y5, Y1, Y1
	VXORPS Y2, Y2, Y2
	VCMPPS $2, Y0, Y2, Y0 // no side is negative
	VCMPPS $2, Y2, Y1, Y1 // or none is positive
	VORPS  Y0, Y1, Y0
	VANDPS BIT, Y0, Y0
	VORPS  Y0, FOUND, FOUND
	VPADDD BIT, BIT, BIT
	ADDQ   $Triangle__size, TRIANGLE
	CMPQ   TRIANGLE, END
	JNE    triangles

	VMOVUPS   FOUND, beam_candidates(BEAM)(PLACE*4)
	VPCMPGTD  Y2, FOUND, FOUND
	VMOVMSKPS FOUND, AX
	SHLQ      PLACE, AX
	ORQ       AX, RAYS

next:
	ADDL $8, PLACE
	CMPL PLACE, $const_PacketSize
	JNE  rays
	MOVQ RAYS, rays+32(FP)
	VZEROUPPER
	RET
