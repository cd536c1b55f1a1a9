using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Shardclock
{
    // Owns an object of the library, and frees it at the latest when it is collected.
    //
    // Passing a SafeHandle to a native call counts a reference up and down, which costs more than a clock read and
    // makes threads share a cache line. So callers pass Pointer, and keep the handle alive until the call is over.
    sealed class Handle : SafeHandle
    {
        readonly Action<IntPtr> release;
        IntPtr usable;

        public Handle(IntPtr pointer, Action<IntPtr> release) : base(IntPtr.Zero, ownsHandle: true)
        {
            this.release = release;
            SetHandle(usable = pointer);
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        public IntPtr Pointer
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get
            {
                IntPtr pointer = usable;
                if ((long)pointer == 0) ThrowDisposed();
                return pointer;
            }
        }

        // Refuses further calls, and leaves the object alive for any that another thread has begun.
        public void Retire() => usable = IntPtr.Zero;

        protected override void Dispose(bool disposing)
        {
            Retire();
            base.Dispose(disposing);
        }

        protected override bool ReleaseHandle()
        {
            release(handle);
            return true;
        }

        // Passes a native call's result through, after which the handle may be collected.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public T Held<T>(T result)
        {
            GC.KeepAlive(this);
            return result;
        }

        static void ThrowDisposed() => throw new ObjectDisposedException("shardclock");
    }
}
