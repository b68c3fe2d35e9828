# The RIFSVM paper's generated sets. Each is also an option of its own: dataset=synthetic/data1
shipped: synthetic
