label: RFLSTSVM
estimator: imbsvm.RFLSTSVM
params:
  kernel: ${experiment.kernel}
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
  c0: [0.5, 1.0, 1.5, 2.0, 2.5]
