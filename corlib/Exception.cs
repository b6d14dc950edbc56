// Exception, its stack trace, and the exceptions that carry more than a message.
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace System
{
    public class Exception
    {
        readonly string _message;
        readonly Exception _innerException;
        // Set by a throw. Only StackTrace.get_trace knows what it holds.
        object _stackTrace;

        public Exception() { }
        public Exception(string message) { _message = message; }
        public Exception(string message, Exception innerException) : this(message) { _innerException = innerException; }

        public virtual string Message => _message ?? "Exception of type '" + GetType() + "' was thrown.";
        public Exception InnerException => _innerException;
        public virtual string StackTrace => _stackTrace == null ? null : new StackTrace(this, true).ToString();
        public new Type GetType() => base.GetType();

        public virtual Exception GetBaseException()
        {
            Exception innermost = this;
            while (innermost._innerException != null) innermost = innermost._innerException;
            return innermost;
        }

        public override string ToString()
        {
            string text = GetType().ToString(), message = Message, trace = StackTrace;
            if (!string.IsNullOrEmpty(message)) text += ": " + message;
            if (_innerException != null)
                text += " ---> " + _innerException + "\n   --- End of inner exception stack trace ---";
            return string.IsNullOrEmpty(trace) ? text : text + "\n" + trace;
        }
    }

    public class ArgumentException : SystemException
    {
        readonly string paramName;

        public ArgumentException() : base("Value does not fall within the expected range.") { }
        public ArgumentException(string message) : base(message) { }
        public ArgumentException(string message, Exception inner) : base(message, inner) { }
        public ArgumentException(string message, string paramName) : base(message) { this.paramName = paramName; }

        public virtual string ParamName => paramName;
        public override string Message =>
            string.IsNullOrEmpty(paramName) ? base.Message : base.Message + "\nParameter name: " + paramName;
    }

    public class ArgumentNullException : ArgumentException
    {
        public ArgumentNullException() : this(null) { }
        public ArgumentNullException(string paramName) : base("Value cannot be null.", paramName) { }
        public ArgumentNullException(string paramName, string message) : base(message, paramName) { }
    }

    public class ArgumentOutOfRangeException : ArgumentException
    {
        public ArgumentOutOfRangeException() : this(null) { }
        public ArgumentOutOfRangeException(string paramName)
            : base("Specified argument was out of the range of valid values.", paramName) { }
        public ArgumentOutOfRangeException(string paramName, string message) : base(message, paramName) { }
        public ArgumentOutOfRangeException(string paramName, object actualValue, string message)
            : base(message, paramName) { ActualValue = actualValue; }

        public virtual object ActualValue { get; }
        public override string Message =>
            ActualValue == null ? base.Message : base.Message + "\nActual value was " + ActualValue + ".";
    }

    public class ObjectDisposedException : InvalidOperationException
    {
        public ObjectDisposedException(string objectName) : this(objectName, "Cannot access a disposed object.") { }
        public ObjectDisposedException(string objectName, string message) : base(message)
        {
            ObjectName = objectName ?? "";
        }

        public string ObjectName { get; }
        public override string Message =>
            ObjectName == "" ? base.Message : base.Message + "\nObject name: '" + ObjectName + "'.";
    }

    public sealed class TypeInitializationException : SystemException
    {
        public TypeInitializationException(string fullTypeName, Exception innerException)
            : base("The type initializer for '" + fullTypeName + "' threw an exception.", innerException)
        {
            TypeName = fullTypeName ?? "";
        }

        public string TypeName { get; }
    }
}

namespace System.Reflection
{
    public sealed class TargetInvocationException : ApplicationException
    {
        public TargetInvocationException(Exception inner)
            : base("Exception has been thrown by the target of an invocation.", inner) { }
        public TargetInvocationException(string message, Exception inner) : base(message, inner) { }
    }
}

namespace System.Runtime.CompilerServices
{
    public sealed class RuntimeWrappedException : Exception
    {
        readonly object _wrappedException;

        public RuntimeWrappedException(object thrownObject)
            : base("An object that does not derive from System.Exception "
                + "has been wrapped in a RuntimeWrappedException.")
        {
            _wrappedException = thrownObject;
        }

        public object WrappedException => _wrappedException;
    }
}

namespace System.Diagnostics
{
    public class StackFrame
    {
        int ilOffset, lineNumber, columnNumber;
        string fileName;
        MethodBase methodBase;

        internal StackFrame() { }

        public virtual int GetILOffset() => ilOffset;
        public virtual string GetFileName() => fileName;
        public virtual int GetFileLineNumber() => lineNumber;
        public virtual int GetFileColumnNumber() => columnNumber;
        public virtual MethodBase GetMethod() => methodBase;
    }

    public class StackTrace
    {
        readonly StackFrame[] frames;

        [MethodImpl(MethodImplOptions.InternalCall)]
        static extern StackFrame[] get_trace(Exception e, int skipFrames, bool fNeedFileInfo);

        public StackTrace(Exception e) : this(e, false) { }
        public StackTrace(Exception e, bool fNeedFileInfo) { frames = get_trace(Check.NotNull(e, "e"), 0, fNeedFileInfo); }

        public virtual int FrameCount => frames.Length;
        public virtual StackFrame GetFrame(int index) => (uint)index < (uint)frames.Length ? frames[index] : null;

        public override string ToString()
        {
            var text = new Text.StringBuilder();
            foreach (StackFrame frame in frames) {
                MethodBase method = frame.GetMethod();
                if (text.Length > 0) text.Append('\n');
                text.Append("  at ").Append(method.DeclaringType).Append('.').Append(method.Name);
                Type[] arguments = method is MethodInfo ? method.GetGenericArguments() : Type.EmptyTypes;
                if (arguments.Length > 0) text.Append('[').Append(string.Join<Type>(",", arguments)).Append(']');
                text.Append(" ()");
                if (frame.GetFileName() != null)
                    text.Append(" in ").Append(frame.GetFileName()).Append(':').Append(frame.GetFileLineNumber());
            }
            return text.ToString();
        }
    }
}
