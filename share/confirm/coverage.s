# The assembler reads this before each unit of `gimlet wrap --instrument`. It defines what GCC calls in every basic
# block, so that the link needs nothing more. It does nothing unless gimlet's runtime is loaded.
	.pushsection .text.__sanitizer_cov_trace_pc,"axG",@progbits,__sanitizer_cov_trace_pc,comdat
	.weak gimlet_visit_block
	.weak __sanitizer_cov_trace_pc
	.hidden __sanitizer_cov_trace_pc
	.type __sanitizer_cov_trace_pc, @function
	.p2align 4
__sanitizer_cov_trace_pc:
	movq gimlet_visit_block@GOTPCREL(%rip), %rax
	testq %rax, %rax
	jz 1f
	# The block's distance from here is the same wherever its file is loaded.
	movq (%rsp), %rdi
	leaq 1f(%rip), %rdx
	subq %rdx, %rdi
	jmp *%rax
1:	ret
	.size __sanitizer_cov_trace_pc, .-__sanitizer_cov_trace_pc
	.popsection

# What GCC calls before a comparison. Only a few runs ask for the operands.
	.macro gimlet_hook name, target, width
	.pushsection .text.\name,"axG",@progbits,\name,comdat
	.weak \name
	.hidden \name
	.type \name, @function
\name:
	.ifnb \target
	movq gimlet_comparisons@GOTPCREL(%rip), %rax
	testq %rax, %rax
	jz 1f
	cmpq $0, (%rax)
	je 1f
	movl $\width, %edx
	jmp *\target@GOTPCREL(%rip)
	.endif
1:	ret
	.size \name, .-\name
	.popsection
	.endm

	.weak gimlet_comparisons, gimlet_compare, gimlet_switch
	.irp width, 1, 2, 4, 8
	gimlet_hook __sanitizer_cov_trace_cmp\width, gimlet_compare, \width
	gimlet_hook __sanitizer_cov_trace_const_cmp\width, gimlet_compare, \width
	.endr
	gimlet_hook __sanitizer_cov_trace_switch, gimlet_switch, 0
	gimlet_hook __sanitizer_cov_trace_cmpf
	gimlet_hook __sanitizer_cov_trace_cmpd
	.purgem gimlet_hook
