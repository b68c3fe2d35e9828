# The WGMM paper's tasks. Each is also an option of its own: dataset=keel/yeast3
shipped: keel
