// apply of update_cpu.go, for a row of eight samples at a time.

#include "go_asm.h"
#include "textflag.h"

#define UPDATE    DI
#define VIEW      SI
#define DISTANCES R8
#define WEIGHTS   R9
#define COLORS    R10
#define DEPTHS    R11
#define PIXELS    R12
#define ROW       CX
#define ATY       AX
#define ATZ       BX
#define DEPTH     Y2
#define PIXEL     Y3
#define SHARE     Y4
#define SEEN      Y7  // the samples that are still in question
#define LASTDEPTH Y8  // the offset of the last word of each image
#define LASTCOLOR Y9
#define WIDTH     Y10
#define HEIGHT    Y11
#define STRIDE    Y12
#define ONE       Y13
#define BRIGHTEST Y14
#define ZERO      Y15

// For each of a row's 24 colour values: its sample, and the shift that brings its channel to the top of a pixel's word.
DATA  samples<>+0(SB)/8, $0x0202010101000000
DATA  samples<>+8(SB)/8, $0x0504040403030302
DATA  samples<>+16(SB)/8, $0x0707070606060505
GLOBL samples<>(SB), RODATA|NOPTR, $24
DATA  channels<>+0(SB)/8, $0x1018081018081018
DATA  channels<>+8(SB)/8, $0x1808101808101808
DATA  channels<>+16(SB)/8, $0x0810180810180810
GLOBL channels<>(SB), RODATA|NOPTR, $24

#define SPREAD(register, all) \
	VMOVD        register, X0 \
	VPBROADCASTD X0, all

// TIMES multiplies the samples by a row of the view.
#define TIMES(row, out) \
	VBROADCASTSS (update_terms+96*row+32)(UPDATE)(ATY*4), out \
	VBROADCASTSS (update_terms+96*row+64)(UPDATE)(ATZ*4), Y5  \
	VBROADCASTSS (view_Rows+16*row+12)(VIEW), Y6             \
	VADDPS       Y5, out, out                                \
	VADDPS       Y6, out, out                                \
	VADDPS       (update_terms+96*row)(UPDATE), out, out

// REQUIRE keeps the samples for which a is less than b, or with ATMOST no greater.
#define LESS   $1
#define ATMOST $2
#define REQUIRE(a, relation, b) \
	VCMPPS relation, b, a, Y6 \
	VANDPS Y6, SEEN, SEEN

// FOUR loads the words at four of the offsets in the frame, which is quicker than a gather.
#define FOUR(image, first, words) \
	MOVL    (4*first)(SP), AX                \
	MOVL    (4*first+4)(SP), BX              \
	VMOVD   (image)(AX*1), words             \
	VPINSRD $1, (image)(BX*1), words, words  \
	MOVL    (4*first+8)(SP), AX              \
	MOVL    (4*first+12)(SP), BX             \
	VPINSRD $2, (image)(AX*1), words, words  \
	VPINSRD $3, (image)(BX*1), words, words

// FETCH gives in Y0 the bytes of an image from the offsets in Y1 on. It reads nothing past the image's last word.
#define FETCH(image, last) \
	VPMINUD     last, Y1, Y5   \
	VMOVDQU     Y5, (SP)       \
	VPSUBD      Y5, Y1, Y1     \
	VPSLLD      $3, Y1, Y1     \
	FOUR(image, 0, X0)         \
	FOUR(image, 4, X6)         \
	VINSERTI128 $1, X6, Y0, Y0 \
	VPSRLVD     Y1, Y0, Y0

// BLEND moves the values at an address towards those in Y1, by a share, where a mask is set.
#define BLEND(address, share, mask) \
	VMOVUPS   address, Y2      \
	VSUBPS    Y2, Y1, Y1       \
	VMULPS    share, Y1, Y1    \
	VADDPS    Y2, Y1, Y1       \
	VBLENDVPS mask, Y1, Y2, Y1 \
	VMOVUPS   Y1, address

// COLOR does a third of the row's colour values, from the pixels in Y0.
#define COLOR(third) \
	VPMOVZXBD samples<>+(8*third)(SB), Y3  \
	VPMOVZXBD channels<>+(8*third)(SB), Y5 \
	VPERMD    Y0, Y3, Y1                   \
	VPSLLVD   Y5, Y1, Y1                   \
	VPSRLD    $24, Y1, Y1                  \
	VCVTDQ2PS Y1, Y1                       \
	VDIVPS    BRIGHTEST, Y1, Y1            \
	VPERMPS   SHARE, Y3, Y5                \
	VPERMPS   SEEN, Y3, Y6                 \
	BLEND((32*third)(COLORS)(DX*1), Y5, Y6)

TEXT ·applyAVX2(SB), NOSPLIT, $32-8
	MOVQ         u+0(FP), UPDATE
	MOVQ         update_view(UPDATE), VIEW
	MOVQ         update_distances(UPDATE), DISTANCES
	MOVQ         update_weights(UPDATE), WEIGHTS
	MOVQ         update_colors(UPDATE), COLORS
	MOVQ         update_depths(UPDATE), DEPTHS
	MOVQ         update_pixels(UPDATE), PIXELS
	MOVQ         (update_depths+8)(UPDATE), AX
	SUBL         $4, AX
	SPREAD(AX, LASTDEPTH)
	MOVQ         (update_pixels+8)(UPDATE), AX
	SUBL         $4, AX
	SPREAD(AX, LASTCOLOR)
	MOVL         $0x3f800000, AX
	SPREAD(AX, ONE)
	MOVL         $0x437f0000, AX // 255
	SPREAD(AX, BRIGHTEST)
	VPBROADCASTD view_Width(VIEW), STRIDE
	VPBROADCASTD view_Height(VIEW), HEIGHT
	VCVTDQ2PS    STRIDE, WIDTH
	VCVTDQ2PS    HEIGHT, HEIGHT
	VXORPS       ZERO, ZERO, ZERO
	XORL         ROW, ROW

row:
	MOVL    ROW, ATY
	MOVL    ROW, ATZ
	ANDL    $7, ATY
	SHRL    $3, ATZ
	TIMES(0, Y0)
	TIMES(1, Y1)
	TIMES(2, DEPTH)
	VDIVPS  DEPTH, ONE, Y5
	VMULPS  Y5, Y0, Y0
	VMULPS  Y5, Y1, Y1
	VCMPPS  LESS, DEPTH, ZERO, SEEN
	REQUIRE(ZERO, ATMOST, Y0)
	REQUIRE(ZERO, ATMOST, Y1)
	REQUIRE(Y0, LESS, WIDTH)
	REQUIRE(Y1, LESS, HEIGHT)
	VCVTTPS2DQ Y0, Y0
	VCVTTPS2DQ Y1, Y1
	VPMULLD    STRIDE, Y1, Y1
	VPADDD     Y0, Y1, PIXEL
	CMPL       view_FloatDepth(VIEW), $0
	JNE        floats
	VPSLLD     $1, PIXEL, Y1
	FETCH(DEPTHS, LASTDEPTH)
	VPBLENDW   $0xaa, ZERO, Y0, Y0
	VCVTDQ2PS  Y0, Y0
	JMP        measure

floats:
	VPSLLD $2, PIXEL, Y1
	FETCH(DEPTHS, LASTDEPTH)

measure:
	VBROADCASTSS view_Farthest(VIEW), Y5
	REQUIRE(ZERO, LESS, Y0)
	REQUIRE(Y0, ATMOST, Y5)
	VBROADCASTSS view_VoxelsPerStored(VIEW), Y1
	VBROADCASTSS update_size(UPDATE), Y5
	VMULPS       Y0, Y1, Y1
	VSUBPS       DEPTH, Y1, Y1
	VMULPS       Y5, Y1, Y1
	VBROADCASTSS update_truncation(UPDATE), Y0
	VSUBPS       Y0, ZERO, Y5
	REQUIRE(Y5, ATMOST, Y1)
	VTESTPS      SEEN, SEEN
	JEQ          next
	VMINPS       Y0, Y1, Y1

	MOVL      ROW, DX
	SHLL      $5, DX
	VMOVUPS   (WEIGHTS)(DX*1), Y0
	VADDPS    ONE, Y0, SHARE
	VBLENDVPS SEEN, SHARE, Y0, Y0
	VMOVUPS   Y0, (WEIGHTS)(DX*1)
	VDIVPS    SHARE, ONE, SHARE
	BLEND((DISTANCES)(DX*1), SHARE, SEEN)
	TESTQ     COLORS, COLORS
	JEQ       next
	VPADDD    PIXEL, PIXEL, Y1
	VPADDD    PIXEL, Y1, Y1
	FETCH(PIXELS, LASTCOLOR)
	LEAL      (DX)(DX*2), DX
	COLOR(0)
	COLOR(1)
	COLOR(2)

next:
	INCL ROW
	CMPL ROW, $(const_Side*const_Side)
	JNE  row
	VZEROUPPER
	RET
