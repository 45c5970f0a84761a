# The manners of `search.py`. Each takes ripgrep's arguments, and ends with its exit code.
# The caller defines `otherwise`, for a server without it.

# ripgrep is always tried first, so installing it takes effect at once. It would search a piped input.
plain() {
  command -v rg >/dev/null 2>&1 && exec rg "$@" </dev/null
  otherwise "$@"
}

# For `--files --null`: prints "//TIME|NAME" and a newline for each. No name holds two slashes in a row.
# ripgrep's own sorting takes one thread, and looks at every file instead of those that match.
dated() {
  dating='stat -c //%y|%n --'
  [ -r /proc/self/stat ] || stat -c %y / >/dev/null 2>&1 || dating='stat -f //%Fm|%N --'
  command -v stat >/dev/null || dating='printf //|%s\n'
  exec 3>&1
  exit "$({ { (plain "$@"); echo $? >&4; } | TZ=UTC0 xargs -0 $dating . >&3; } 4>&1)"
}

# Then prints "link:NAME" for the links that it passed over: further down, if it found nothing.
with_links() {
  (plain "$@")
  code=$?
  [ $code -le 2 ] || exit $code
  find . -maxdepth $((code == 1 ? 6 : 3)) \( -name '.?*' -o -name node_modules \) -prune -o -type l -print \
    2>/dev/null | sed 's/^/link:/; 1000q'
  exit $code
}
