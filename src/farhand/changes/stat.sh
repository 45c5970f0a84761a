# Sets $as, the option by which `stat` takes a format, and the formats:
#
#   $of_all     MODE UID GID SIZE MTIME CTIME LINKS DEVICE.INODE, with the type's bits in the mode, which is in hex
#   $of_folder  what a folder's entry depends on
#   $of_file    what changes whenever a file does, to the fraction of a second
choose_stat() {
  as=-c of_all='%f %u %g %s %Y %Z %h %d.%i' of_folder='%f %u %g' of_file='%f %s %y %z'
  [ -r /proc/self/stat ] || stat -c %f / >/dev/null 2>&1 ||
    as=-f of_all='%Xp %u %g %z %m %c %l %d.%i' of_folder='%Xp %u %g' of_file='%Xp %z %Fm %Fc'
}

no_facts='0 0 0 0 0 0 0 0' last_folder=/

# Prints $of_all for each path, and zeros for one that is not there.
stat_each() {
  facts=$(stat "$as" "$of_all" -- "$@" 2>/dev/null) && echo "$facts" && return
  for each; do
    { [ -e "$each" ] || [ -L "$each" ]; } && stat "$as" "$of_all" -- "$each" 2>/dev/null || echo "$no_facts"
  done
}

# Whether a link stands in place of a folder on the way to the path.
is_behind_a_link() {
  case $1 in */*) ;; *) return 1 ;; esac
  [ "${1%/*}" = "$last_folder" ] && return "$last_answer"
  last_folder=${1%/*} last_answer=1
  while case $1 in ?*/*) set -- "${1%/*}" ;; *) false ;; esac; do
    [ ! -L "$1" ] || last_answer=0
  done
  return "$last_answer"
}
