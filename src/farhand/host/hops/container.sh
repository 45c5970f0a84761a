# Entering a container. The caller sets $fh_mark, which starts each line that is meant for it.

# fh_enter NAME COMMAND... uses the engine that has the container, since a server may have both.
fh_enter() {
  fh_name=$1 fh_found=no-engine
  shift
  for fh_engine in docker podman; do
    command -v $fh_engine >/dev/null || continue
    case $($fh_engine container inspect --format '{{.State.Status}}' "$fh_name" </dev/null) in
      running) exec $fh_engine exec -i $fh_terminal "$fh_name" "$@" ;;
      '') [ "$fh_found" != no-engine ] || fh_found=not-found ;;
      paused) fh_found="paused $fh_engine" ;;
      *) fh_found="stopped $fh_engine" ;;
    esac
  done
  echo "$fh_mark $fh_found" >&2
  return 1
}
