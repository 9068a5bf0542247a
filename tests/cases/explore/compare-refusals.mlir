// bufsat compare --set mine
// bufsat compare --set default=none
// bufsat compare --set both=speed,memory
// bufsat compare --set mine=tests/cases/rules/unbound.rules
// bufsat compare --set mine=--workspase
// bufsat compare --set "mine=speed --effort much"

func.func @main() {
  return
}
