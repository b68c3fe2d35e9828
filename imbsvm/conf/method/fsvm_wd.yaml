label: FSVM-WD
estimator: imbsvm.FSVMWD
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
