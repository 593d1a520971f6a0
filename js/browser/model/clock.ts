let ticks = 0

/** A number greater than any before. It puts reads and writes in order, which a real clock cannot. */
export const tick = () => ++ticks
