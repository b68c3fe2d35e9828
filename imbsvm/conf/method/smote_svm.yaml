label: SMOTE-SVM
estimator: imbsvm.SMOTESVM
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.wgmm.C}
  gamma: ${papers.wgmm.gamma}
