/** Runs `work` now and again after each pause, whether or not it failed. */
export async function repeat(ms, work) {
  for (;;) {
    await work().catch(() => {});
    await new Promise((resume) => setTimeout(resume, ms));
  }
}
