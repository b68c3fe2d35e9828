label: EFTWSVM
estimator: imbsvm.EFTWSVM
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
