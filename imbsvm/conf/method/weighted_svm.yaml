# The control: class weights and nothing else, on the grid of whichever experiment it runs in.
label: Weighted SVM
estimator: imbsvm.WeightedSVM
params:
  kernel: ${experiment.kernel}
grid:
  C: ${experiment.axes.C}
  gamma: ${experiment.axes.gamma}
