"""Print how many DTW cells a second one core's arithmetic allows.

A cell takes a subtraction, two minima and a multiply-add. This times those four alone, on independent values in
registers, and takes the best over vector widths, either kind of first minimum, and 16 or 32 registers.
"""

import ctypes
import itertools
import time

import llvmlite.binding as llvm

STEPS = 10_000


def source(width, integers, chains):
    floats, whole, flags = (f"<{width} x {kind}>" for kind in ("double", "i64", "i1"))
    kind, less = (whole, "icmp slt") if integers else (floats, "fcmp olt")
    fused = f"{floats} @llvm.fmuladd.v{width}f64"
    states, cells, results = [], [], []
    for k in range(chains):
        states.append(f"%cost{k} = phi {floats} [zeroinitializer, %entry], [%next{k}, %loop]")
        cells.append(f"""
            %gap{k} = fsub {floats} %cost{k}, %step
            %own{k} = bitcast {floats} %cost{k} to {kind}
            %first{k} = {less} {kind} %own{k}, %corner
            %lesser{k} = select {flags} %first{k}, {kind} %own{k}, {kind} %corner
            %back{k} = bitcast {kind} %lesser{k} to {floats}
            %second{k} = fcmp olt {floats} %back{k}, %step
            %least{k} = select {flags} %second{k}, {floats} %back{k}, {floats} %step
            %next{k} = call {fused}({floats} %gap{k}, {floats} %gap{k}, {floats} %least{k})""")
        results.append(f"store volatile {floats} %next{k}, ptr %room, align 8")
    head = f"""
        declare {fused}({floats}, {floats}, {floats})
        define void @cells(ptr %room) {{
        entry:
            %step = load {floats}, ptr %room, align 8
            %corner = load volatile {kind}, ptr %room, align 8
            br label %loop
        loop:
            %count = phi i64 [{STEPS}, %entry], [%left, %loop]"""
    turn = "%left = sub i64 %count, 1  %more = icmp ne i64 %left, 0  br i1 %more, label %loop, label %end  end:"
    return "\n".join([head, *states, *cells, turn, *results, "ret void }"])


def cells_a_second():
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target, cpu = llvm.Target.from_default_triple(), (llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten())
    room, best = (ctypes.c_double * 8)(), 0
    for width, integers, chains in itertools.product((2, 4, 8), (False, True), (12, 24)):
        module = llvm.parse_assembly(source(width, integers, chains))
        with llvm.create_mcjit_compiler(module, target.create_target_machine(*cpu)) as engine:
            engine.finalize_object()
            cells = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("cells"))
            for _ in range(1000):
                started = time.perf_counter()
                cells(room)
                best = max(best, width * chains * STEPS / (time.perf_counter() - started))
    return best


if __name__ == "__main__":
    print(f"{cells_a_second() / 1e9:.1f} billion cells a second on {llvm.get_host_cpu_name()}")
