# @package _global_
# The WGMM paper's Table 3.
defaults:
  - override /protocol: wgmm_paper

experiment:
  paper: imbsvm.papers.wgmm
  published: table3.csv
  proposed: wgmm
  audited: true
  datasets:
    - keel/glass1
    - keel/ecoli-0_vs_1
    - keel/wisconsin
    - keel/pima
    - keel/glass0
    - keel/vehicle2
    - keel/ecoli1
    - keel/ecoli2
    - keel/ecoli3
    - keel/yeast-0-3-5-9_vs_7-8
    - keel/ecoli-0-3-4-7_vs_5-6
    - keel/ecoli-0-1-4-7_vs_2-3-5-6
    - keel/yeast-1_vs_7
    - keel/glass-0-1-6_vs_5
    - keel/yeast-1-4-5-8_vs_7
    - keel/glass5
    - keel/abalone-21_vs_8
  methods: [fsvm_cil, wgmm, gmm, smote_svm, rus_svm, weighted_svm]
  quick_datasets: [keel/glass1, keel/glass0, keel/ecoli3]
  scaling: none
  params: { memorize: true } # the paper's equation 3 looks training rows up
  rescore: { no_memory: { memorize: false } }
  axes: ${papers.wgmm}
