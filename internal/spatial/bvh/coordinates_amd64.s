#include "textflag.h"

// A step is three vectors, so each lane always holds the same axis.

// EXTEND takes one vector into its lanes' least and greatest values, and marks in Y6 the lanes that hold a NaN.
#define EXTEND(MIN, MAX, COMPARE, offset, low, high) \
	VMOVUPS offset(SI), Y7; \
	MIN     Y7, low, low; \
	MAX     Y7, high, high; \
	COMPARE $3, Y7, Y7, Y7; \
	VORPS   Y7, Y6, Y6

// EXTREMES stores three vectors of least values at DI, and then three of greatest. A mark is itself a NaN.
#define EXTREMES(MIN, MAX, COMPARE) \
	VMOVUPS (SI), Y0; \
	VMOVUPS 32(SI), Y1; \
	VMOVUPS 64(SI), Y2; \
	VMOVAPS Y0, Y3; \
	VMOVAPS Y1, Y4; \
	VMOVAPS Y2, Y5; \
	VXORPS  Y6, Y6, Y6; \
step: \
	EXTEND(MIN, MAX, COMPARE, 0, Y0, Y3); \
	EXTEND(MIN, MAX, COMPARE, 32, Y1, Y4); \
	EXTEND(MIN, MAX, COMPARE, 64, Y2, Y5); \
	ADDQ    $96, SI; \
	DECQ    CX; \
	JNZ     step; \
	VORPS   Y6, Y0, Y0; \
	VMOVUPS Y0, (DI); \
	VMOVUPS Y1, 32(DI); \
	VMOVUPS Y2, 64(DI); \
	VMOVUPS Y3, 96(DI); \
	VMOVUPS Y4, 128(DI); \
	VMOVUPS Y5, 160(DI); \
	VZEROUPPER

// func extremesOfSinglesAVX2(lanes, xyz unsafe.Pointer, steps int)
TEXT ·extremesOfSinglesAVX2(SB), NOSPLIT, $0-24
	MOVQ lanes+0(FP), DI
	MOVQ xyz+8(FP), SI
	MOVQ steps+16(FP), CX
	EXTREMES(VMINPS, VMAXPS, VCMPPS)
	RET

// func extremesOfDoublesAVX2(lanes, xyz unsafe.Pointer, steps int)
TEXT ·extremesOfDoublesAVX2(SB), NOSPLIT, $0-24
	MOVQ lanes+0(FP), DI
	MOVQ xyz+8(FP), SI
	MOVQ steps+16(FP), CX
	EXTREMES(VMINPD, VMAXPD, VCMPPD)
	RET

// MOVE4 moves the four coordinates of a step from the given one on. LOAD widens them, if they are of 4 bytes.
#define MOVE4(LOAD, size, first, origin) \
	LOAD       (first*size)(SI), Y4; \
	VSUBPD     origin, Y4, Y4; \
	VMULPD     Y3, Y4, Y4; \
	VCVTPD2PSY Y4, X4; \
	VMOVUPS    X4, (first*4)(DI)

// MOVE takes the origin at AX, and the scale in Y3.
#define MOVE(LOAD, size) \
	VMOVUPD (AX), Y0; \
	VMOVUPD 8(AX), Y1; \
	VMOVUPD 16(AX), Y2; \
step: \
	MOVE4(LOAD, size, 0, Y0); \
	MOVE4(LOAD, size, 4, Y1); \
	MOVE4(LOAD, size, 8, Y2); \
	ADDQ    $(12*size), SI; \
	ADDQ    $48, DI; \
	DECQ    CX; \
	JNZ     step; \
	VZEROUPPER

// func moveSinglesAVX2(local *float32, xyz unsafe.Pointer, steps int, origin *[6]float64, scale float64)
TEXT ·moveSinglesAVX2(SB), NOSPLIT, $0-40
	MOVQ         local+0(FP), DI
	MOVQ         xyz+8(FP), SI
	MOVQ         steps+16(FP), CX
	MOVQ         origin+24(FP), AX
	VBROADCASTSD scale+32(FP), Y3
	MOVE(VCVTPS2PD, 4)
	RET

// func moveDoublesAVX2(local *float32, xyz unsafe.Pointer, steps int, origin *[6]float64, scale float64)
TEXT ·moveDoublesAVX2(SB), NOSPLIT, $0-40
	MOVQ         local+0(FP), DI
	MOVQ         xyz+8(FP), SI
	MOVQ         steps+16(FP), CX
	MOVQ         origin+24(FP), AX
	VBROADCASTSD scale+32(FP), Y3
	MOVE(VMOVUPD, 8)
	RET
