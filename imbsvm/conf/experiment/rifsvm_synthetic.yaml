# @package _global_
# The RIFSVM paper's Table 1.
defaults:
  - override /protocol: rifsvm_holdout

experiment:
  datasets: [synthetic/data1, synthetic/data2]
  methods: [ifsvm, rifsvm, weighted_svm]
  scaling: none
