# Looking at files. `records.py` reads what these print.

# describe PATH...: for each, the token, "MODE SIZE INODE LINKS OWNER TIMES;", a newline, and its name.
stat_option=-c stat_format="$token%A %s %i %h %u:%g %y %z;$nl%n"
stat -L -c %i / >/dev/null || stat_option=-f stat_format="$token%Sp %z %i %l %u:%g %Fm %Fc;%n%N"
if TZ=UTC0 stat -L $stat_option "$stat_format" / | grep -q "^${token}d"; then
  describe() { TZ=UTC0 stat -L $stat_option "$stat_format" "$@"; }
  describe_many() { printf '%s\0' "$@" | TZ=UTC0 xargs -0 stat -L $stat_option "$stat_format"; }
else
  describe() {
    for each; do
      TZ=UTC0 ls -ldinL "$each" | {
        read -r inode mode links user group size month day time _ || exit
        case $size in *,*) size=0 ;; esac
        printf '%s%.10s %s;\n%s\n' "$token" "$mode" \
          "$size $inode $links $user:$group $month $day $time.000000000" "$each"
      }
    done
  }
  describe_many() { describe "$@"; }
fi

if command -v cksum >/dev/null; then checksum=cksum; else checksum=md5sum; fi

# mksh counts in 32 bits, so the lengths of two sizes are compared first.
is_at_most() { [ ${#1} -lt ${#2} ] || { [ ${#1} = ${#2} ] && [ "$1" -le "$2" ]; }; }

is_coarse() {
  case $1 in *'.000000000;'* | *'.000000000 +0000;'*) return 0 ;; esac
  return 1
}

# Sets $version. Times in whole seconds cannot tell two changes apart, so a checksum joins them, unless
# $2 says that none is needed.
version_of() {
  version=$(describe "$1")
  version=${version#"$token"}
  version=${version%%"$nl"*}
  is_coarse "$version" && [ -z "$2" ] || return 0
  size=${version#* }
  if [ -d "$1" ]; then
    version=$version$(ls -a "$1/" | $checksum)
  elif [ -f "$1" ] && [ -s "$1" ] && is_at_most "${size%% *}" "$checksum_limit"; then
    version=$version$($checksum <"$1")
  fi
}

print_version() {
  version_of "$1"
  [ -z "$version" ] || printf '%s%s\n%s\n' "$token" "$version" "$1"
}

# Sets $real and $problem. Only a link that does not lead to a folder costs a fork.
resolve() {
  front=$1 back= hops=0 problem=
  until cd -P "${front:-/}"; do
    if [ -L "$front" ]; then
      hops=$((hops + 1))
      [ $hops -le 40 ] || problem=ELOOP
      target=$(readlink "$front" && echo .) || problem=EACCES
      target=${target%"$nl."}
      case $target in /*) front=$target ;; *) front=${front%/*}/$target ;; esac
    elif [ -n "$back" ] && [ -e "${front:-/}" ]; then
      if [ -d "${front:-/}" ]; then problem=EACCES; else problem=ENOTDIR; fi
    else
      case $front in */*) ;; *) problem=ENOENT ;; esac
      back=/${front##*/}$back front=${front%/*}
    fi
    [ -z "$problem" ] || break
  done
  case $back/ in */../*) problem=${problem:-ENOENT} ;; esac
  real=${PWD%/}$back
  real=${real:-/}
  cd /
}

print_resolved() {
  resolve "$1"
  if [ -L "$1" ]; then is_link=yes; else is_link=; fi
  printf '%s\0' "$2" "$real" "$is_link" "$problem"
}

look() {
  asked=$#
  for path; do
    print_resolved "$path" ''
    [ -n "$problem" ] || [ ! -e "$real" ] || set -- "$@" "$real"
  done
  shift $asked
  say part
  if [ $# -gt 0 ]; then
    records=$(describe "$@"; echo .)
    if is_coarse "$records"; then
      for path; do print_version "$path"; done
    else
      printf %s "${records%.}"
    fi
  fi
  say ok
}

# Refuse a path that is not of the kind wanted; with $2 if something else is there.
refuse_kind() {
  resolve "$1"
  if [ -e "$1" ]; then refuse "$2"; else refuse "${problem:-ENOENT}"; fi
}

scan() (
  folder=$1 limit=$2
  [ -d "$folder" ] || { refuse_kind "$folder" ENOTDIR; exit; }
  true <"$folder" && cd -P "$folder" || { refuse EACCES; exit; }
  set -- ./* ./.[!.]* ./..?*
  # A pattern that matches nothing stays as it is, so the client makes the exact count.
  [ $# -le $((limit + 2)) ] || { refuse EFBIG; exit; }
  for name; do
    if [ -L "$name" ]; then
      print_resolved "$folder/${name#./}" "$name"
      cd -P "$folder" || { refuse ENOENT; exit; }
    fi
  done
  say part
  describe_many "$@"
  say ok
)

# OpenBSD's head counts only lines.
if head -c 1 </dev/null; then first() { head -c "$1"; }; else first() { trickle "$1"; }; fi

# window LAST LENGTH prints the input that follows the byte at LAST, which is -1 for the start.
# dd seeks, whereas tail may read its way there, or give up at 2 GiB.
window() {
  if [ "$1" != -1 ] && ! said=$(dd bs=1 skip="$1" count=1 2>&1 >/dev/null); then
    printf %s "${said%%"$nl"*}" >&2
  elif [ "$2" != 0 ]; then
    first "$2"
  fi
}

# fetch PATH LAST LENGTH LARGEST: a file larger than LARGEST, if that is given, is refused.
fetch() {
  # Merely opening a device or a pipe can have effects.
  [ -f "$1" ] || { refuse_kind "$1" EINVAL; return; }
  version_of "$1" "$5"
  [ -n "$version" ] || { refuse ENOENT; return; }
  size=${version#* }
  [ -z "$4" ] || is_at_most "${size%% *}" "$4" || { refuse EFBIG; return; }
  printf %s "$version"
  say part
  complaint=$({ window "$2" "$3" <"$1" >&8; } 2>&1)
  if [ -z "$complaint" ]; then say ok; else refuse "$complaint"; fi
}

fetch_more() { fetch "$@" no_checksum; }
