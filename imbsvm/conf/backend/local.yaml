workers: null # processes; null for one per core, fewer if memory is short; 0 for none but the command's own
