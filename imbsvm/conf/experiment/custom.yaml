# Any dataset and method, under nested cross-validation: imbsvm run dataset=keel/yeast3 method=rifsvm
datasets: []
methods: []
