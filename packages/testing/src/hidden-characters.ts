/**
 * Commands, and how every place that offers them for approval must show them: the terminal,
 * Telegram and the dashboard.
 */
export const HIDDEN_CHARACTERS: readonly (readonly [command: string, shown: string])[] = [
  ["echo tidy\u00a0# ; touch x", "echo tidy⟨U+00A0⟩# ; touch x"],
  ["echo a\u2003\u202f\u3000\u2800\u3164b", "echo a⟨U+2003⟩⟨U+202F⟩⟨U+3000⟩⟨U+2800⟩⟨U+3164⟩b"],
  ["echo \u200b\ufe0f\u{e0041}\ue000#", "echo ⟨U+200B⟩⟨U+FE0F⟩⟨U+E0041⟩⟨U+E000⟩#"],
  ["echo a\u202eb\u2066\u2028c", "echo a⟨U+202E⟩b⟨U+2066⟩⟨U+2028⟩c"],
  ["ls\rrm\t\u001b[2K\u0085x", "ls⟨U+000D⟩rm⟨U+0009⟩⟨U+001B⟩[2K⟨U+0085⟩x"],
  ["echo \\\r\ntouch x", "echo \\⟨U+000D⟩\ntouch x"],
  ["echo \\ \ntouch x", "echo \\⟨U+0020⟩\ntouch x"],
  ["echo \u0334# \u20d2# e\u0301", "echo ⟨U+0334⟩# ⟨U+20D2⟩# e⟨U+0301⟩"],
  ["echo ＃ ; touch x", "echo ⟨U+FF03⟩ ; touch x"],
  ["echo ‘a ; touch x’ “b”", "echo ⟨U+2018⟩a ; touch x⟨U+2019⟩ ⟨U+201C⟩b⟨U+201D⟩"],
  ["echo ⟨U+200B⟩ <U+200B>", "echo ⟨U+27E8⟩U+200B⟩ ⟨U+003C⟩U+200B>"],
  ["echo 'café  don’t 日本語 हिंदी 🙂' # ok", "echo 'café  don’t 日本語 हिंदी 🙂' # ok"],
];

/** Lua that calls `exec` with exactly this command. */
export function execOf(command: string): string {
  return `watch.exec(utf8.char(${[...command].map((character) => character.codePointAt(0))}))`;
}
