address: ${oc.env:DASK_SCHEDULER_ADDRESS,null} # of a running scheduler, such as tcp://host:8786
