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
