label: EFTWSVM
look: { color: "#117733", marker: "<" }
estimator: imbsvm.EFTWSVM
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
readings: [{ entropy_weights: rising }]
compare: # a twin machine's C weighs class against class
  grid: [{ C: [0.01, 0.1, 1, 10], gamma: [0.1, 0.5, 2.5] }]
  units: { C: null }
