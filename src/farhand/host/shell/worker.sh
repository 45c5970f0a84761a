# A worker: a shell that evaluates one request a line, and leads a process group of its own helpers.
# The caller sets $login_environment, $token, $checksum_limit and $nl (a newline).
# Descriptors 8 and 9 are ssh's stdout and stderr.

exec 8>&1 9>&2 2>/dev/null
export LC_ALL=C
unset CDPATH
printf farhand >/proc/$$/comm # so that `pkill sh` spares it

functions=$(cat <&7)
exec 7<&-

# A message is one short write, so it stays whole wherever it lands in other output.
say() { printf '\377%s!%s\n' "$token" "$*"; }

# Takes an errno's name, or a tool's complaint.
refuse() { say "error $(printf %s "$1" | tr '\n' ' ' | tail -c 400)"; }

hang_up() { kill -HUP -$$; exit 1; }

# Copy $1 bytes of input with the oldest of tools. Only a failure other than the end of input complains.
trickle() {
  left=$1
  while [ "$left" -gt 0 ]; do
    { copied=$(dd bs=$((left < 65536 ? left : 65536)) count=1 2>&1 >&4); } 4>&1 ||
      { printf %s "${copied%%"$nl"*}" >&2; return 1; }
    copied=${copied##*out"$nl"}
    copied=${copied%% byte*}
    [ "$copied" -gt 0 ] || return
    left=$((left - copied))
  done
}

# `take` copies exactly $1 bytes of input. `head -c` may read ahead, into the next request.
if dd iflag=fullblock </dev/null; then
  take() {
    { [ "$1" -lt 65536 ] || dd iflag=fullblock bs=65536 count=$(($1 / 65536)); } &&
      { [ $(($1 % 65536)) = 0 ] || dd iflag=fullblock bs=$(($1 % 65536)) count=1; }
  }
  store() { dd bs=65536 conv=fsync; }
else
  take() { trickle "$1"; }
  store() { cat; }
fi

# The pulse tells the client that the link is up, and tells us when it is not, even if input is stuck.
# A command may `pkill sleep`.
(
  trap '' PIPE
  while { sleep 1 || [ $? -gt 128 ]; } && kill -0 $$ && say pulse; do :; done
  hang_up
) </dev/null 8>&- 9>&- &
trap hang_up EXIT
