"""The kernel compiler: from `harklet.kernel_language`, through LLVM, to each processor's code."""
