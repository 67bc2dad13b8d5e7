// No step waits for the jobs of a worker.

const hold = () => () => {};
