#include "textflag.h"

TEXT ·leastOfAVX2(SB), NOSPLIT, $0-40
	MOVQ to+0(FP), DI
	MOVQ a+8(FP), AX
	MOVQ b+16(FP), BX
	MOVQ c+24(FP), CX
	XORL SI, SI

eight:
	VMOVDQU (AX)(SI*4), Y0
	VPMINUD (BX)(SI*4), Y0, Y0
	VPMINUD (CX)(SI*4), Y0, Y0
	VMOVDQU Y0, (DI)(SI*4)
	ADDQ    $8, SI
	CMPQ    SI, n+32(FP)
	JNE     eight
	VZEROUPPER
	RET
