// Plays the recording from the server by ranges, and remembers which stretches have been heard.

// A word's time marks its first piece, so its sound starts a little before.
export const LEAD = 0.15;
const [TICK, TICK_WHILE_TYPING] = [80, 300];
// Keys that come closer together than this are a run of typing.
const RUN = 350;

export class Player extends EventTarget {
  audio = Object.assign(new Audio(), { preload: "auto" });
  #preferences;
  #gain;
  #stopAt = Infinity;
  #earlier = [];
  #typedAt = 0;
  #tickedAt = 0;

  constructor(preferences) {
    super();
    this.#preferences = preferences;
    setInterval(() => {
      if (!this.playing) return;
      if (this.time >= this.#stopAt) this.#stop();
      else if (Date.now() - this.#typedAt > RUN) this.#tick();
    }, TICK);
    for (const name of ["play", "seeking", "pause", "loadedmetadata"]) this.audio.addEventListener(name, () => this.#tick());
  }

  /** A frame spent on the playhead makes a keystroke wait for the next, so during typing it moves in the keys' own frames. */
  typed() {
    this.#typedAt = Date.now();
    if (this.playing && this.#typedAt - this.#tickedAt > TICK_WHILE_TYPING) this.#tick();
  }

  load({ url, has_audio, played }) {
    this.#earlier = played;
    this.#stopAt = Infinity;
    if (has_audio) this.audio.src = `${url}audio`;
    else this.audio.removeAttribute("src");
    this.audio.load();
    this.adjust();
  }

  get time() {
    return this.audio.currentTime;
  }

  get playing() {
    return !this.audio.paused;
  }

  get played() {
    const { played } = this.audio;
    return [...this.#earlier, ...Array.from({ length: played.length }, (_, at) => [played.start(at), played.end(at)])];
  }

  /** Applies the speed, which leaves the pitch as it is, and the boost. */
  adjust() {
    const { speed, boost } = this.#preferences;
    this.audio.playbackRate = this.audio.defaultPlaybackRate = speed;
    if (boost > 1 && !this.#gain) {
      const context = new AudioContext();
      this.#gain = context.createGain();
      // The limiter keeps a cough on a boosted recording from clipping, or from hurting.
      const limiter = new DynamicsCompressorNode(context, { threshold: -6, knee: 3, ratio: 20 });
      context.createMediaElementSource(this.audio).connect(this.#gain).connect(limiter).connect(context.destination);
    }
    if (this.#gain) this.#gain.gain.value = boost;
  }

  play(from = null, until = Infinity) {
    if (!this.audio.src) return;
    if (this.audio.error) this.#reconnect();
    if (from !== null) this.seek(from);
    this.#stopAt = until;
    this.#gain?.context.resume();
    // It is refused only when a pause or the next job overtakes it.
    this.audio.play().catch(() => {});
  }

  pause() {
    if (!this.playing) return;
    this.#stop();
    this.seek(this.time - this.#preferences.rewind);
  }

  /** Whether it is playing on, and not just one stretch. */
  get running() {
    return this.playing && this.#stopAt === Infinity;
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  seek(time) {
    this.audio.currentTime = Math.max(0, time);
  }

  #tick() {
    this.#tickedAt = Date.now();
    this.dispatchEvent(new Event("tick"));
  }

  #stop() {
    this.#stopAt = Infinity;
    this.audio.pause();
  }

  #reconnect() {
    const { time } = this;
    this.#earlier = this.played;
    this.audio.load();
    this.seek(time);
  }
}
