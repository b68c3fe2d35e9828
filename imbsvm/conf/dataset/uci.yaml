# The RIFSVM paper's tasks. Each is also an option of its own: dataset=uci/ecoli
shipped: uci
