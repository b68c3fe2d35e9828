label: GMM
estimator: imbsvm.GMM
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.wgmm.C}
  memory_penalty: ${papers.wgmm.C}
  gamma: ${papers.wgmm.gamma}
  memory_gamma: ${papers.wgmm.gamma} # our choice: the paper has no grid for it
