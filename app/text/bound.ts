/** Whether a lower bound is worth showing: it puts the best rules within a factor of two. */
export const isUseful = (bound: number, objective: number): boolean => 2 * bound >= objective;
