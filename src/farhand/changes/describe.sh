# The part of a checkpoint that xargs runs on the paths that may have changed. Those that git has newly found
# to be folders end with a slash. It prints their entries for the index of modes, and adds each to lists:
#
#   3 to hash   4 to forget   5 folders   6 left out   7 changed in these seconds   8 sizes

# note PATH KIND [SIZE CTIME]. `checkpoints.py` reads these 40 digits.
note() { printf '160000 %s%04x%08x%08x%011x%08x\t%s\0' "$2" "0x$mode" "$uid" "$gid" "${3:-0}" "${4:-0}" "$1"; }
drop() { printf '0 %040d\t%s\0' 0 "$1"; }

leave_out() {
  note "$path" "$@"
  printf '%s\0' "$path" >&4
  printf '%s\0' "$given" >&6
}

take_file() {
  [ "$size" -le "$largest" ] || { leave_out 2 "$size" "$ctime"; return; }
  [ -r "$path" ] || [ -L "$path" ] || { leave_out 4 "$size" "$ctime"; return; }
  note "$path" 1
  printf '%s\0' "$path" >&3
  echo "$size" >&8
  # git compares times in whole seconds, and doubts them only for a file that was written just now.
  [ "$mtime" -ge "$ctime" ] || printf '%s\0' "$path" >&4
  [ "$ctime" -lt $((now - 1)) ] || printf '%s\0' "$path" >&7
}

take_folder() {
  if [ "$given" != "$path" ] && [ -e "$path/.git" ]; then
    leave_out 3
    return
  fi
  [ "$path" = . ] && note "$marker" 1 || note "$path/$marker" 1
  [ "$path" = . ] || [ "$given" != "$path" ] || printf '%s\0' "$path" >&4
  printf '%s\0' "$path" >&5
  echo 0 >&8
  true >"$work/again"
}

take_nothing() {
  drop "$path"
  drop "$path/$marker"
  printf '%s\0' "$path" >&4
  [ "$given" = "$path" ] || true >"$work/again"
}

stat_each "$@" | for given; do
  read -r mode uid gid size mtime ctime _
  path=${given%/}
  ! is_behind_a_link "$given" || mode=0
  case $mode in
    0) take_nothing ;;
    4???) take_folder ;;
    [8a]???) take_file ;;
    *) leave_out 4 ;;
  esac
done
