label: RIFSVM
estimator: imbsvm.RIFSVM
params:
  kernel: ${experiment.kernel}
  k_scale: 1
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
