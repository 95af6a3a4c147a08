// touch, sift and sort of sieve.go, for eight values at a time. Nothing is fused, so squares have the bits of Square.

#include "go_asm.h"
#include "textflag.h"

#define SIEVE DI
#define TABLE R8
#define KEPT  AX
#define QX    Y11
#define QY    Y12
#define QZ    Y13
#define MOST  Y14

#define START \
	MOVQ         s+0(FP), SIEVE              \
	LEAQ         ·setLanes(SB), TABLE        \
	XORL         KEPT, KEPT                  \
	VBROADCASTSD sieve_query(SIEVE), QX      \
	VBROADCASTSD (sieve_query+8)(SIEVE), QY  \
	VBROADCASTSD (sieve_query+16)(SIEVE), QZ \
	VBROADCASTSD sieve_most(SIEVE), MOST

// SQUARE leaves in x the squares of four offsets.
#define SQUARE(x, y, z) \
	VMULPD x, x, x \
	VMULPD y, y, y \
	VMULPD z, z, z \
	VADDPD y, x, x \
	VADDPD z, x, x

// KEEP adds to a list those of eight words whose bit is set in DX.
#define KEEP(words, list) \
	VPMOVZXBD (TABLE)(DX*8), Y2          \
	VPERMD    words, Y2, Y2              \
	VMOVDQU   Y2, list(SIEVE)(KEPT*4)    \
	POPCNTL   DX, DX                     \
	ADDQ      DX, KEPT

#define BOX_COLUMN (8*(const_mostLeaves+const_lanes))

// GAP is the offset along an axis from the query to the nearest place in each of four boxes.
#define GAP(axis, half, q, gap) \
	VMAXPD (sieve_low+BOX_COLUMN*axis+32*half)(SIEVE)(SI*8), q, gap    \
	VMINPD (sieve_high+BOX_COLUMN*axis+32*half)(SIEVE)(SI*8), gap, gap \
	VSUBPD q, gap, gap

#define TOUCH(half, mask) \
	GAP(0, half, QX, Y0)       \
	GAP(1, half, QY, Y1)       \
	GAP(2, half, QZ, Y2)       \
	SQUARE(Y0, Y1, Y2)         \
	VCMPPD    $2, MOST, Y0, Y0 \
	VMOVMSKPD Y0, mask

TEXT ·touchAVX2(SB), NOSPLIT, $0-16
	START
	XORL SI, SI
	MOVQ sieve_leaves(SIEVE), CX // how many are left
	MOVL $const_lanes, R9

boxes:
	TOUCH(0, DX)
	TOUCH(1, BX)
	SHLL $4, BX
	ORL  BX, DX

	// Drop the lanes past the end.
	MOVQ    CX, R10
	CMPQ    CX, R9
	CMOVQGT R9, CX
	MOVL    $1, BX
	SHLL    CX, BX
	DECL    BX
	ANDL    BX, DX
	MOVQ    R10, CX

	KEEP(sieve_listed(SIEVE)(SI*4), sieve_touched)
	ADDQ R9, SI
	SUBQ R9, CX
	JGT  boxes

	MOVQ KEPT, touched+8(FP)
	VZEROUPPER
	RET

#define XS       R9
#define YS       R10
#define ZS       R11
#define SQUARES  R12
#define SLOT     BX
#define INDICES  Y7
#define EIGHT    Y8
#define PER_STEP Y9
#define TWO_52   Y10

// MEASURE stores the squares of four points, and gives their steps and whether they pass.
#define MEASURE(quarter, steps, passes) \
	VSUBPD  (32*quarter)(XS)(SLOT*8), QX, Y0 \
	VSUBPD  (32*quarter)(YS)(SLOT*8), QY, Y1 \
	VSUBPD  (32*quarter)(ZS)(SLOT*8), QZ, Y2 \
	SQUARE(Y0, Y1, Y2)                       \
	VMOVUPD Y0, (32*quarter)(SQUARES)        \
	VCMPPD  $2, MOST, Y0, passes             \
	VMULPD  PER_STEP, Y0, steps              \
	VADDPD  TWO_52, steps, steps

// SIFT keeps the keys of half a leaf. Taking the low words of two vectors puts them in the order of shuffled.
#define SIFT(half) \
	MEASURE((2*half), Y3, Y4)          \
	MEASURE((2*half+1), Y5, Y6)        \
	VSHUFPS   $0x88, Y5, Y3, Y3        \
	VSHUFPS   $0x88, Y6, Y4, Y4        \
	VPSLLD    $const_indexBits, Y3, Y3 \
	VPOR      INDICES, Y3, Y3          \
	VPADDD    EIGHT, INDICES, INDICES  \
	VMOVMSKPS Y4, DX                   \
	KEEP(Y3, sieve_keys)

DATA  shuffled<>+0(SB)/8, $"\x00\x01\x04\x05\x02\x03\x06\x07"
GLOBL shuffled<>(SB), RODATA|NOPTR, $8

DATA  eight<>+0(SB)/4, $8
GLOBL eight<>(SB), RODATA|NOPTR, $4

DATA  two52<>+0(SB)/8, $4503599627370496.0
GLOBL two52<>(SB), RODATA|NOPTR, $8

TEXT ·siftAVX2(SB), NOSPLIT, $0-48
	START
	MOVQ         t+8(FP), BX
	MOVQ         kdTree_columns(BX), XS
	MOVQ         (kdTree_columns+24)(BX), YS
	MOVQ         (kdTree_columns+48)(BX), ZS
	MOVQ         leaves_base+16(FP), SI
	MOVQ         leaves_len+24(FP), CX
	LEAQ         sieve_squares(SIEVE), SQUARES
	VPMOVZXBD    shuffled<>(SB), INDICES
	VPBROADCASTD eight<>(SB), EIGHT
	VBROADCASTSD sieve_perStep(SIEVE), PER_STEP
	VBROADCASTSD two52<>(SB), TWO_52
	JMP          next

leaf:
	MOVL (SI), SLOT
	SIFT(0)
	SIFT(1)
	ADDQ $4, SI
	ADDQ $(8*const_kdLeafSize), SQUARES

next:
	DECQ CX
	JGE  leaf

	MOVQ KEPT, passed+40(FP)
	VZEROUPPER
	RET

// COUNT adds 1 to the ranks of those of eight keys that are greater than the one in Y6.
#define COUNT(keys, ranks) \
	VPCMPGTD Y6, keys, Y7 \
	VPSUBD   Y7, ranks, ranks

// No two keys are equal, so the number of lesser ones is a key's place.
TEXT ·sortAVX2(SB), NOSPLIT, $96-16
	MOVQ s+0(FP), SIEVE
	MOVQ passed+8(FP), CX
	XORL SI, SI
	JMP  next

pass:
	VMOVDQU sieve_keys(SIEVE)(SI*4), Y0
	VMOVDQU (sieve_keys+32)(SIEVE)(SI*4), Y1
	VMOVDQU (sieve_keys+64)(SIEVE)(SI*4), Y2
	VPXOR   Y3, Y3, Y3
	VPXOR   Y4, Y4, Y4
	VPXOR   Y5, Y5, Y5
	MOVQ    CX, BX

count:
	VPBROADCASTD (sieve_keys-4)(SIEVE)(BX*4), Y6
	COUNT(Y0, Y3)
	COUNT(Y1, Y4)
	COUNT(Y2, Y5)
	DECQ         BX
	JNZ          count

	VMOVDQU Y3, (SP)
	VMOVDQU Y4, 32(SP)
	VMOVDQU Y5, 64(SP)
	LEAQ    const_sortedAtOnce(SI), R9
	CMPQ    R9, CX
	CMOVQGT CX, R9

place:
	MOVL (SP)(BX*4), AX
	MOVL sieve_keys(SIEVE)(SI*4), DX
	MOVL DX, sieve_sorted(SIEVE)(AX*4)
	INCQ BX
	INCQ SI
	CMPQ SI, R9
	JLT  place

next:
	CMPQ SI, CX
	JLT  pass

	VZEROUPPER
	RET
