// The interpreter's loop. Each handler jumps straight to the next, by a computed goto.
#include "examples/lox/runtime/bytecode.h"
#include "examples/lox/runtime/classes.h"
#include "examples/lox/runtime/globals.h"
#include "examples/lox/runtime/objects.h"
#include "examples/lox/runtime/runtime.h"
#include "examples/lox/vm/interpreter.h"
#include "examples/lox/vm/stack.h"

namespace lox {

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a statement.
#define DISPATCH() goto* kHandlers[static_cast<int>(ip->op)]

#define JUMP(distance) \
  ip += (distance);    \
  DISPATCH()

#define NEXT() JUMP(1)

// The hot state is in registers, where neither the collector nor a backtrace can see it. SAVE must
// come before anything that can allocate or fail.
#define SAVE() (frame->ip = ip, stack_.set_frame(frame), stack_.set_top(top))

#define RAISE(call) return SAVE(), (call)

#define CALL_OUT(call)       \
  SAVE();                    \
  if (!(call)) return false; \
  top = stack_.top()

// Pops two numbers into `a` and `b`.
#define POP_NUMBERS()                                               \
  if (!top[-2].IsNumber() || !top[-1].IsNumber()) goto not_numbers; \
  top -= 2;                                                         \
  const double a = top[0].number(), b = top[1].number()

// A comparison is nearly always followed by a branch, and an assignment by a pop. Doing that at
// once saves a dispatch.
#define FINISH_COMPARISON(truth)      \
  if (ip[1].op == Op::kJumpIfFalse) { \
    if (truth) {                      \
      JUMP(2);                        \
    }                                 \
    JUMP(1 + ip[1].operand);          \
  }                                   \
  *top = Value::Bool(truth);          \
  ++top;                              \
  NEXT()

#define FINISH_ASSIGNMENT()   \
  if (ip[1].op == Op::kPop) { \
    --top;                    \
    JUMP(2);                  \
  }                           \
  NEXT()

#define CONSTANT() frame->constants[ip->operand].get()
#define NAME() CONSTANT().As<String>()

bool Interpreter::Dispatch() {
#define HANDLER_ADDRESS(name, effect) &&On##name,
  static const void* const kHandlers[] = {LOX_INSTRUCTIONS(HANDLER_ADDRESS)};

  Mutator& m = m_;
  Globals& globals = runtime_.globals();
  Frame* frame = stack_.frame();
  Value* top = stack_.top();
  Value* base = nullptr;
  Instruction* ip = nullptr;

  // What a call passes to `enter`.
  Closure* callee = top[-1].As<Closure>();
  int arguments = 0;

enter : {
  const Function* function = callee->function;
  if (arguments != function->arity) RAISE(FailArity(function->arity, arguments));
  if (!stack_.HasRoom(frame, top, function->stack_slots)) [[unlikely]] {
    // This allocates only native memory, so `callee` stays good.
    CALL_OUT(stack_.Grow(function->stack_slots) || Fail("Stack overflow."));
    frame = stack_.frame();
  }
  frame->ip = ip;
  ++frame;
  frame->closure = callee;
  frame->base = base = top - arguments - 1;
  frame->constants = Elements(function).data();
  ip = Elements(function->code).data();
  DISPATCH();
}

OnReturn:
  stack_.CloseUpvalues(base);
  *base = top[-1];
  top = base + 1;
  --frame;
  base = frame->base;
  ip = frame->ip;
  NEXT();

OnCall : {
  arguments = ip->arguments;
  Value& target = top[-1 - arguments];
  if (target.Is<Closure>()) {
    callee = target.As<Closure>();
    goto enter;
  }
  if (target.Is<Class>()) {
    SAVE();
    const Instance* instance = NewInstance(m, target.As<Class>());
    if (instance == nullptr) return Fail(kOutOfMemory);
    target = Value::Object(instance);
    callee = instance->klass->initializer;  // Read after the allocation, which may have moved it.
    if (callee != nullptr) goto enter;
    if (arguments != 0) return FailArity(0, arguments);
    NEXT();
  }
  if (target.Is<Native>()) {
    CALL_OUT(CallNative(arguments));
    NEXT();
  }
  if (!target.Is<BoundMethod>()) RAISE(Fail("Can only call functions and classes."));
  callee = target.As<BoundMethod>()->method;
  target = target.As<BoundMethod>()->receiver;
  goto enter;
}

OnInvoke : {
  arguments = ip->arguments;
  Value& receiver = top[-1 - arguments];
  if (!receiver.Is<Instance>()) RAISE(Fail("Only instances have methods."));
  const Instance* instance = receiver.As<Instance>();
  callee = CachedMethod(instance, *ip);
  if (callee != nullptr) goto enter;
  if (const Value field = FindField(instance, NAME(), nullptr); !field.IsAbsent()) {
    receiver = field;
    goto OnCall;
  }
  callee = FindMethod(instance->klass, NAME(), ip);
  if (callee == nullptr) RAISE(FailUndefined("property", NAME()));
  goto enter;
}

OnInvokeSuper:
  arguments = ip->arguments;
  callee = FindMethod((--top)->As<Class>(), NAME(), nullptr);
  if (callee == nullptr) RAISE(FailUndefined("property", NAME()));
  goto enter;

OnConstant:
  *top++ = CONSTANT();
  NEXT();

OnNil:
  *top++ = Value::Nil();
  NEXT();

OnTrue:
  *top++ = Value::Bool(true);
  NEXT();

OnFalse:
  *top++ = Value::Bool(false);
  NEXT();

OnPop:
  --top;
  NEXT();

OnEndScope:
  top -= ip->operand;
  stack_.CloseUpvalues(top);
  NEXT();

OnGetLocal:
  *top++ = base[ip->operand];
  NEXT();

OnSetLocal:
  base[ip->operand] = top[-1];
  FINISH_ASSIGNMENT();

OnGetUpvalue:
  *top++ = *Elements(frame->closure)[ip->operand]->slot();
  NEXT();

OnSetUpvalue:
  // One store serves a slot on the stack and a slot in the heap.
  m.StoreAt(Elements(frame->closure)[ip->operand]->slot(), top[-1]);
  FINISH_ASSIGNMENT();

OnGetGlobal:
  *top = globals.Get(ip->operand);
  if (top->IsAbsent()) goto undefined_global;
  ++top;
  NEXT();

OnSetGlobal:
  if (globals.Get(ip->operand).IsAbsent()) goto undefined_global;
  globals.Set(ip->operand, top[-1]);
  FINISH_ASSIGNMENT();

OnDefineGlobal:
  globals.Set(ip->operand, *--top);
  NEXT();

OnGetProperty : {
  if (!top[-1].Is<Instance>()) RAISE(Fail("Only instances have properties."));
  const Field<Value>* field = CachedField(top[-1].As<Instance>(), *ip);
  if (field != nullptr && !field->get().IsAbsent()) [[likely]] {
    top[-1] = *field;
    NEXT();
  }
  CALL_OUT(GetProperty(NAME()));
  NEXT();
}

OnSetProperty:
  if (!top[-2].Is<Instance>()) RAISE(Fail("Only instances have fields."));
  if (Field<Value>* field = CachedField(top[-2].As<Instance>(), *ip)) [[likely]] {
    m.Store(*field, top[-1]);
  } else {
    CALL_OUT(SetProperty(NAME()));
  }
  top[-2] = top[-1];
  --top;
  FINISH_ASSIGNMENT();

OnGetSuper:
  CALL_OUT(GetSuper(NAME()));
  NEXT();

OnEqual:
  top -= 2;
  FINISH_COMPARISON(top[0].Equals(top[1]));

OnNotEqual:
  top -= 2;
  FINISH_COMPARISON(!top[0].Equals(top[1]));

OnLess : {
  POP_NUMBERS();
  FINISH_COMPARISON(a < b);
}

OnGreater : {
  POP_NUMBERS();
  FINISH_COMPARISON(a > b);
}

// The book defines these two by negation, so they are true of a NaN.
OnLessEqual : {
  POP_NUMBERS();
  FINISH_COMPARISON(!(a > b));
}

OnGreaterEqual : {
  POP_NUMBERS();
  FINISH_COMPARISON(!(a < b));
}

OnAdd:
  if (top[-2].IsNumber() && top[-1].IsNumber()) [[likely]] {
    --top;
    top[-1] = Value::Number(top[-1].number() + top[0].number());
    NEXT();
  }
  CALL_OUT(Concatenate());
  NEXT();

OnSubtract : {
  POP_NUMBERS();
  *top++ = Value::Number(a - b);
  NEXT();
}

OnMultiply : {
  POP_NUMBERS();
  *top++ = Value::Number(a * b);
  NEXT();
}

OnDivide : {
  POP_NUMBERS();
  *top++ = Value::Number(a / b);
  NEXT();
}

OnNot:
  top[-1] = Value::Bool(!top[-1].IsTruthy());
  NEXT();

OnNegate:
  if (!top[-1].IsNumber()) RAISE(Fail("Operand must be a number."));
  top[-1] = Value::Number(-top[-1].number());
  NEXT();

OnPrint:
  CALL_OUT(Print());
  NEXT();

OnJump:
  JUMP(ip->operand);

OnJumpIfFalse:
  if ((--top)->IsTruthy()) {
    NEXT();
  }
  JUMP(ip->operand);

OnAnd:
  if (top[-1].IsTruthy()) goto OnPop;
  JUMP(ip->operand);

OnOr:
  if (!top[-1].IsTruthy()) goto OnPop;
  JUMP(ip->operand);

OnClosure:
  CALL_OUT(MakeClosure(CONSTANT().As<Function>()));
  ip = frame->ip;  // It has read the captures.
  NEXT();

OnClass:
  CALL_OUT(MakeClass(NAME()));
  NEXT();

OnInherit:
  CALL_OUT(InheritMethods());
  NEXT();

OnMethod:
  CALL_OUT(DefineMethod(NAME()));
  NEXT();

OnCaptureLocal:  // Never reached: they are operands of Closure.
OnCaptureUpvalue:
OnHalt:
  return true;

not_numbers:
  RAISE(Fail("Operands must be numbers."));

undefined_global:
  RAISE(FailUndefined("variable", globals.NameOf(ip->operand)));
}

}  // namespace lox
