(* A server's sessions: 1 GiB that stays live while requests rewire it and replace its parts. *)

(* As in splay.ml, a body is unboxed floats so that the collector does not scan it. *)
type message = Nil | Message of { mutable older : message; body : float array; stamp : int }
type session = { mutable peer : session; mutable history : message; id : int }

let count = 1 lsl 20
let rec nobody = { peer = nobody; history = Nil; id = 0 }

let make_history stamp =
  let newest = ref Nil in
  for i = 0 to 7 do
    Ticks.tick ();
    let w = float (stamp + i) in
    let body = [| w; w; w; w; w; w; w; w; w; w; w |] in
    newest := Message { older = !newest; body; stamp }
  done;
  !newest

let trade_older_messages ours theirs =
  match (ours, theirs) with
  | Message ours, Message theirs ->
      let given = ours.older in
      ours.older <- theirs.older;
      theirs.older <- given;
      theirs.stamp
  | _ -> assert false

let rec add_history sum owner = function
  | Nil -> sum
  | Message { older; body; stamp } ->
      Ticks.tick ();
      add_history (sum + (stamp lxor owner) + truncate body.(10)) owner older

let run () =
  let sessions = Array.make count nobody in
  for id = 0 to count - 1 do
    sessions.(id) <- { peer = nobody; history = make_history id; id }
  done;
  let pick () = sessions.(Xorshift.next () land (count - 1)) in
  for id = 0 to count - 1 do
    Ticks.tick ();
    sessions.(id).peer <- pick ()
  done;
  let sum = ref 0 in
  for request = 0 to (2 * count) - 1 do
    let caller = pick () in
    sum := !sum + trade_older_messages caller.history caller.peer.history;
    caller.peer <- pick ();
    sum := add_history !sum 0 (make_history request);
    let history = make_history request in
    (pick ()).history <- history
  done;
  Array.fold_left (fun sum session -> add_history sum session.id session.history) !sum sessions
