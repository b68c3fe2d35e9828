label: RUS-SVM
estimator: imbsvm.RUSSVM
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.wgmm.C}
  gamma: ${papers.wgmm.gamma}
