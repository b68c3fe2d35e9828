label: the WGMM paper's protocol
nested: false
folds: 10
repeats: 20
selection_folds: 10
pooled: true
test_size: null
