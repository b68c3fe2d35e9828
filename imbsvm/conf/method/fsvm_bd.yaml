label: FSVM-BD
estimator: imbsvm.FSVMBD
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
