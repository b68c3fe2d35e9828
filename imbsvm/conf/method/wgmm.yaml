label: WGMM
estimator: imbsvm.WGMM
params:
  kernel: ${experiment.kernel}
  memorize: true
grid:
  lambda1: ${papers.wgmm.C}
  lambda2: ${papers.wgmm.C}
  lambda3: ${papers.wgmm.C}
  lambda4: ${papers.wgmm.C}
  gamma: ${papers.wgmm.gamma}
