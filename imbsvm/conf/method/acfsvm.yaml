label: ACFSVM
look: { color: "#88CCEE", marker: "v" }
estimator: imbsvm.ACFSVM
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
  n_neighbors: [3, 5, 7, 9, 11]
  rho: [0.1, 0.5, 1.0, 2.0, 3.0, 5.0, 7.0, 10.0, 20.0]
readings: [{ class_ratio: false }]
