// A heap with four children to a node. It sifts as .NET's does, so equal priorities leave in the same order.
// Its nodes are pairs of an element and a priority, spelt out because mcs confuses the short form in generic classes.
using static Rgctx.Guard;

namespace System.Collections.Generic
{
    public class PriorityQueue<TElement, TPriority>
    {
        const int Arity = 4;

        readonly List<ValueTuple<TElement, TPriority>> nodes;

        public PriorityQueue() : this(0, null) { }
        public PriorityQueue(int initialCapacity) : this(initialCapacity, null) { }
        public PriorityQueue(IComparer<TPriority> comparer) : this(0, comparer) { }
        public PriorityQueue(IEnumerable<ValueTuple<TElement, TPriority>> items) : this(items, null) { }
        public PriorityQueue(IEnumerable<ValueTuple<TElement, TPriority>> items, IComparer<TPriority> comparer) : this(0, comparer) { EnqueueRange(items); }

        public PriorityQueue(int initialCapacity, IComparer<TPriority> comparer)
        {
            nodes = new List<ValueTuple<TElement, TPriority>>(initialCapacity);
            Comparer = comparer ?? Comparer<TPriority>.Default;
        }

        public IComparer<TPriority> Comparer { get; }
        public int Count => nodes.Count;
        public UnorderedItemsCollection UnorderedItems => new UnorderedItemsCollection(nodes);

        public void Clear() => nodes.Clear();
        public TElement Peek() => TryPeek(out TElement element, out _) ? element : throw Empty();
        public TElement Dequeue() => TryDequeue(out TElement element, out _) ? element : throw Empty();

        public void Enqueue(TElement element, TPriority priority)
        {
            int at = Count;
            nodes.Add(ValueTuple.Create(element, priority));
            for (; at > 0 && Precedes(priority, nodes[Parent(at)].Item2); at = Parent(at)) nodes[at] = nodes[Parent(at)];
            nodes[at] = ValueTuple.Create(element, priority);
        }

        public void EnqueueRange(IEnumerable<TElement> elements, TPriority priority) =>
            EnqueueRange(Linq.Enumerable.Select(NotNull(elements, nameof(elements)), element => ValueTuple.Create(element, priority)));

        public void EnqueueRange(IEnumerable<ValueTuple<TElement, TPriority>> items)
        {
            NotNull(items, nameof(items));
            if (Count > 0)
            {
                foreach (var item in items) Enqueue(item.Item1, item.Item2);
                return;
            }
            nodes.AddRange(items);
            for (int at = Count > 1 ? Parent(Count - 1) : -1; at >= 0; at--) Sink(nodes[at], at);
        }

        public TElement EnqueueDequeue(TElement element, TPriority priority) =>
            Count > 0 && Precedes(nodes[0].Item2, priority) ? DequeueEnqueue(element, priority) : element;

        public TElement DequeueEnqueue(TElement element, TPriority priority)
        {
            TElement first = Peek();
            Sink(ValueTuple.Create(element, priority), 0);
            return first;
        }

        public bool TryPeek(out TElement element, out TPriority priority)
        {
            var first = Count > 0 ? nodes[0] : default(ValueTuple<TElement, TPriority>);
            element = first.Item1;
            priority = first.Item2;
            return Count > 0;
        }

        public bool TryDequeue(out TElement element, out TPriority priority)
        {
            if (!TryPeek(out element, out priority)) return false;
            var last = nodes[Count - 1];
            nodes.RemoveAt(Count - 1);
            if (Count > 0) Sink(last, 0);
            return true;
        }

        static Exception Empty() => new InvalidOperationException("Queue empty.");
        static int Parent(int at) => (at - 1) / Arity;
        bool Precedes(TPriority a, TPriority b) => Comparer.Compare(a, b) < 0;

        void Sink(ValueTuple<TElement, TPriority> node, int at)
        {
            for (int first; (first = Arity * at + 1) < Count;)
            {
                int least = first;
                for (int child = first + 1; child < Math.Min(first + Arity, Count); child++)
                    if (Precedes(nodes[child].Item2, nodes[least].Item2)) least = child;
                if (!Precedes(nodes[least].Item2, node.Item2)) break;
                nodes[at] = nodes[least];
                at = least;
            }
            nodes[at] = node;
        }

        public sealed class UnorderedItemsCollection : IReadOnlyCollection<ValueTuple<TElement, TPriority>>
        {
            readonly List<ValueTuple<TElement, TPriority>> nodes;

            internal UnorderedItemsCollection(List<ValueTuple<TElement, TPriority>> nodes) { this.nodes = nodes; }

            public int Count => nodes.Count;
            public Enumerator GetEnumerator() => new Enumerator { inner = nodes.GetEnumerator() };
            IEnumerator<ValueTuple<TElement, TPriority>> IEnumerable<ValueTuple<TElement, TPriority>>.GetEnumerator() => nodes.GetEnumerator();
            IEnumerator IEnumerable.GetEnumerator() => nodes.GetEnumerator();

            public struct Enumerator : IDisposable
            {
                internal List<ValueTuple<TElement, TPriority>>.Enumerator inner;

                public ValueTuple<TElement, TPriority> Current => inner.Current;
                public bool MoveNext() => inner.MoveNext();
                public void Dispose() { }
            }
        }
    }
}
