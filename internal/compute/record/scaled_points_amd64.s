// decodeScaled and encodeScaled, for the three axes of a point at once.

#include "go_asm.h"
#include "textflag.h"

#define RECORD SI
#define STRIDE DX
#define VALUES DI
#define ROWS   CX
#define SCALES Y8
#define BIASES Y9

// START takes the scaledPoints at AX.
#define START \
	MOVQ    scaledPoints_records(AX), RECORD \
	MOVQ    scaledPoints_stride(AX), STRIDE  \
	MOVQ    scaledPoints_values(AX), VALUES  \
	VMOVUPD scaledPoints_scales(AX), SCALES  \
	VMOVUPD scaledPoints_biases(AX), BIASES

#define NEXT(row) \
	ADDQ STRIDE, RECORD \
	ADDQ $24, VALUES    \
	DECQ ROWS           \
	JNE  row

TEXT ·decodePointsAVX2(SB), NOSPLIT, $0-16
	MOVQ p+0(FP), AX
	MOVQ rows+8(FP), ROWS
	START

row:
	VCVTDQ2PD (RECORD), Y0
	VMULPD    SCALES, Y0, Y0
	VADDPD    BIASES, Y0, Y0
	VMOVUPD   Y0, (VALUES)
	NEXT(row)
	VZEROUPPER
	RET

#define INVERSES Y10
#define ROUNDS   Y11
#define WHOLE    Y12
#define FIT      Y13

TEXT ·encodePointsAVX2(SB), NOSPLIT, $0-17
	MOVQ         p+0(FP), AX
	MOVQ         rows+8(FP), ROWS
	START
	VMOVUPD      scaledPoints_inverses(AX), INVERSES
	VMOVUPD      scaledPoints_rounds(AX), ROUNDS
	MOVQ         $0x4338000000000000, AX // wholeNumbers
	VMOVQ        AX, X0
	VBROADCASTSD X0, WHOLE
	VPCMPEQQ     FIT, FIT, FIT

row:
	VMOVUPD     (VALUES), Y0
	VSUBPD      BIASES, Y0, Y1
	VMULPD      INVERSES, Y1, Y1
	VADDPD      WHOLE, Y1, Y1
	VSUBPD      WHOLE, Y1, Y1
	VCVTPD2DQY  Y1, X2
	VMOVQ       X2, (RECORD)
	VPEXTRD     $2, X2, 8(RECORD)
	VCVTDQ2PD   X2, Y2
	VCMPPD      $0, Y1, Y2, Y2 // the step is an int32
	VMULPD      SCALES, Y1, Y1
	VADDPD      BIASES, Y1, Y1
	VPCMPEQQ    Y0, Y1, Y1     // and gives the value back
	VPOR        ROUNDS, Y1, Y1
	VPAND       Y2, FIT, FIT
	VPAND       Y1, FIT, FIT
	NEXT(row)
	VMOVMSKPD FIT, AX
	NOTL      AX
	TESTL     $7, AX
	SETEQ     fit+16(FP)
	VZEROUPPER
	RET
