label: FSVM-BD
look: { color: "#882255", marker: "P" }
estimator: imbsvm.FSVMBD
grid:
  C: ${papers.rifsvm.C}
  gamma: ${papers.rifsvm.gamma}
  noise_test: [true, false] # the test is our reconstruction, so the method may do without it
readings: [{ noise_test: true }, { noise_test: false }]
compare:
  grid: [{ C: [0.1, 1, 10, 100], gamma: [0.1, 0.5, 2.5], noise_test: [true, false] }]
  units: { C: half_the_rows } # the weights of a class add up to 1
