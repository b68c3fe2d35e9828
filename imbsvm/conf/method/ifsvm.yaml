label: IFSVM
estimator: imbsvm.IFSVM
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
