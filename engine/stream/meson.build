engine_sources += files(
  'census.c', 'chunk.c', 'convolver.c', 'engine.c', 'fader.c', 'feed.c', 'follower.c', 'health.c',
  'lane_driver.c', 'load.c', 'maintenance.c', 'mix.c', 'prepared.c', 'prime.c', 'process.c',
  'recovery.c', 'render.c', 'rescue.c', 'standby.c', 'state.c', 'steering.c', 'stream.c', 'swap.c',
  'waiting.c', 'wet/biquad.c', 'wet/delay.c', 'wet/path.c', 'wet/settings.c',
)
