// The ThrowIf guards. The compiler passes the name of the argument.
using System;
using System.Collections.Generic;

namespace System.Diagnostics
{
    public sealed class UnreachableException : Exception
    {
        public UnreachableException() : this(null, null) { }
        public UnreachableException(string message) : this(message, null) { }
        public UnreachableException(string message, Exception inner)
            : base(message ?? "The program executed an instruction that was thought to be unreachable.", inner) { }
    }
}

namespace Rgctx
{
    static class Guard
    {
        public static T NotNull<T>(T argument, string name) where T : class => argument ?? throw new ArgumentNullException(name);
    }

    public static class ArgumentNullExceptionMembers
    {
        public static void ThrowIfNull(object argument, string name) => Guard.NotNull(argument, name);
    }

    public static class ArgumentExceptionMembers
    {
        public static void ThrowIfNullOrEmpty(string argument, string name)
        {
            if (Guard.NotNull(argument, name).Length == 0) throw new ArgumentException("The value cannot be an empty string.", name);
        }

        public static void ThrowIfNullOrWhiteSpace(string argument, string name)
        {
            if (string.IsNullOrWhiteSpace(Guard.NotNull(argument, name)))
                throw new ArgumentException("The value cannot be an empty string or composed entirely of whitespace.", name);
        }
    }

    public static class ArgumentOutOfRangeExceptionMembers
    {
        public static void ThrowIfZero<T>(T value, string name) => Require(Compare(value, default(T)) != 0, value, name, "be a non-zero value");
        public static void ThrowIfNegative<T>(T value, string name) => Require(Compare(value, default(T)) >= 0, value, name, "be a non-negative value");
        public static void ThrowIfNegativeOrZero<T>(T value, string name) =>
            Require(Compare(value, default(T)) > 0, value, name, "be a non-negative and non-zero value");

        public static void ThrowIfEqual<T>(T value, T other, string name) =>
            Require(!EqualityComparer<T>.Default.Equals(value, other), value, name, "not be equal to '{0}'", other);
        public static void ThrowIfNotEqual<T>(T value, T other, string name) =>
            Require(EqualityComparer<T>.Default.Equals(value, other), value, name, "be equal to '{0}'", other);
        public static void ThrowIfGreaterThan<T>(T value, T other, string name) =>
            Require(Compare(value, other) <= 0, value, name, "be less than or equal to '{0}'", other);
        public static void ThrowIfGreaterThanOrEqual<T>(T value, T other, string name) =>
            Require(Compare(value, other) < 0, value, name, "be less than '{0}'", other);
        public static void ThrowIfLessThan<T>(T value, T other, string name) =>
            Require(Compare(value, other) >= 0, value, name, "be greater than or equal to '{0}'", other);
        public static void ThrowIfLessThanOrEqual<T>(T value, T other, string name) =>
            Require(Compare(value, other) > 0, value, name, "be greater than '{0}'", other);

        static int Compare<T>(T value, T other) => Comparer<T>.Default.Compare(value, other);

        static void Require<T>(bool holds, T value, string name, string rule, T other = default(T))
        {
            if (!holds) throw Broken(value, name, rule, other);
        }

        static Exception Broken(object value, string name, string rule, object other) =>
            new ArgumentOutOfRangeException(name, value, $"{name} ('{value}') must {string.Format(rule, other)}.");
    }

    public static class ObjectDisposedExceptionMembers
    {
        public static void ThrowIf(bool condition, object instance)
        {
            if (condition) throw new ObjectDisposedException(instance?.GetType().FullName);
        }

        public static void ThrowIf(bool condition, Type type)
        {
            if (condition) throw new ObjectDisposedException(type?.FullName);
        }
    }
}
